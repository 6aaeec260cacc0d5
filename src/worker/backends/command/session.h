/* A persistent program: it reads a line for each point, and prints a line in reply. */
#pragma once

#include "worker/backends/backend.h"
#include "worker/backends/command/program.h"
#include "worker/backends/system/leak_watch.h"

/* Zeros mean that no program is running. */
struct session {
    pid_t pid;
    int requests[2]; /* the reading end stays open, to see when the program has read */
    int replies;
    bool ready;  /* it has read a request */
    bool missed; /* the last program ended before it had read its request */
    struct leak_watch leaks;
    char *buffer; /* what it printed and nobody has looked at, from `start` to `end` */
    size_t start, end, capacity;
};

bool session_start(struct session *session, const struct program *program, FILE *trace,
                   struct error *error);
/* Whether the program is there to take a request. */
bool session_running(struct session *session);
/* Closes its input, gives it a moment to end, and kills whatever is left. */
void session_end(struct session *session);

/* A JSON object of the values by name. The caller frees it. */
char *session_request(const struct space *space, const double *values);

/* Sends a line and waits for the reply, which lasts until the next call. Lines that do not look
 * like a reply go to standard output. Unless the result is ok or the program itself said
 * "failed", the session has ended. */
enum sample_status session_ask(struct session *session, const char *request,
                               const struct workplace *workplace, char **reply,
                               struct evaluation *evaluation);
