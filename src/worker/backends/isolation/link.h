/* The supervisor's end of the channel, and the guardian behind it. See channel.h. */
#pragma once

#include "common/config/secrets.h"
#include "worker/backends/isolation/channel.h"

#include <sys/types.h>

struct link {
    const struct config *config;
    struct secrets secrets; /* to mask in all that the simulator says */
    bool trace;
    struct channel_view channel;
    int memory;
    int files[FILE_END]; /* by enum channel_file */
    char *scratch;       /* NULL if the back end needs none */
    pid_t guardian;      /* 0 if there is none */
    pid_t host;          /* likewise */
};

/* Call link_close even if this fails. */
bool link_open(struct link *link, const struct config *config, bool trace, struct error *error);
/* Returns once no process and no scratch file is left. */
void link_close(struct link *link);

/* Starts a host, and first a guardian if there is none. */
bool link_start_host(struct link *link, struct error *error);
/* Waits up to `seconds` for the host to go idle or end. True if it ended. */
bool link_wait(struct link *link, double seconds, int *wait_status);
/* Hands the host its next phase. */
void link_order(struct link *link, enum phase phase);
/* Kills the host, if there is one, with all that it started. */
void link_kill_host(struct link *link);
