/* The master: receives results, plans, and sends work, until the run ends or is stopped. */
#pragma once

#include "common/config/config.h"
#include "common/transport/transport.h"

#define EXIT_STOPPED_EARLY 75

struct master;

struct master_options {
    double launched; /* by clock_now; run.max_time counts from here */
    bool accept_changes;
};

/* The config must outlive the master. Returns NULL on error. */
struct master *master_open(struct transport *transport, const struct config *config,
                           struct master_options options, struct error *error);
/* Does what can be done without waiting, for a caller that has other work. */
void master_step(struct master *master);
/* Steps and sleeps until the workers have been dismissed. */
void master_run(struct master *master);

struct master_outcome {
    int exit_code;
    bool transport_intact; /* no worker went silent */
};
/* Saves the run, prints how it ended and its optima, and frees the master. */
struct master_outcome master_close(struct master *master);

/* Ends before there is a master: dismisses the workers and prints the error, unless all zero. */
struct master_outcome master_refuse(struct transport *transport, const struct error *error);
