/* The master: receives results, plans, and sends work, until the run ends or is stopped. */
#pragma once

#include "common/config/config.h"
#include "common/transport/transport.h"

#define EXIT_STOPPED_EARLY 75

struct master;

struct master_options {
    double launched; /* by clock_now; run.max_time counts from here */
    bool accept_changes;
    const char *stop_file; /* the run stops once it exists; may be NULL */
};

/* The config must outlive the master. If it cannot start, running it does nothing and closing it
 * tells why. */
struct master *master_open(struct transport *transport, const struct config *config,
                           struct master_options options);
/* Steps and sleeps until the workers have been dismissed. */
void master_run(struct master *master);
/* The same in a single process, whose worker calls master_step whenever it has time. */
void master_run_alone(struct master *master, void (*worker)(void *context), void *context);
/* Does what can be done without waiting. */
void master_step(struct master *master);

struct master_outcome {
    int exit_code;
    bool transport_intact; /* no worker went silent */
    /* A thread is still in the planner. Free neither the config nor a local transport, and end the
     * process by _exit. */
    bool abandoned;
};
/* Saves the run, prints how it ended and its optima, and frees the master. */
struct master_outcome master_close(struct master *master);

/* Ends before there is a master: dismisses the workers, unless the transport is NULL, and prints
 * the error's message, if any. */
struct master_outcome master_refuse(struct transport *transport, const struct error *error);
