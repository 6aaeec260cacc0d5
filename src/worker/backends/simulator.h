/* Runs the user's simulator, whatever its back end, safely away from the calling process. */
#pragma once

#include "common/config/config.h"
#include "common/sample.h"

#include <stdio.h>

extern const struct simulator_schema simulator_schema;

struct simulator;

/* Every main() calls this first. In a child that a simulator started, it never returns. */
void simulator_serve_if_child(int argc, char **argv);

/* Every field is optional. */
struct simulator_options {
    /* Is told each run's input, command, printed text, and each value read with its source. */
    FILE *trace;
    /* A folder to create and fill with the files of the one run that follows. */
    const char *keep_folder;
    /* Called while a slow simulator starts, as in a batch. Returning false gives up. */
    bool (*keep_going)(void *context, size_t finished);
    void *context;
};

/* The config must outlive the simulator; options may be NULL.
 * Returns NULL if the simulator cannot start at all. */
struct simulator *simulator_open(const struct config *config,
                                 const struct simulator_options *options, struct error *error);
void simulator_close(struct simulator *simulator);

struct simulator_batch {
    size_t count;
    const double *values;       /* count x space.n_values */
    double *outputs;            /* count x simulator_width; NaN unless ok */
    struct simulation *results; /* count */
    double timeout;             /* seconds for each point; may be infinite */
    /* Optional. Called at least every 50 ms of waiting, with the number of points finished.
     * Returning false kills the running simulation and ends the batch. */
    bool (*keep_going)(void *context, size_t finished);
    void *context;
    const size_t *scenarios; /* count; NULL if each is the first */
};

/* Simulates the points in order and returns how many finished. A crash, hang or error is that
 * point's status, and the next point runs as usual. A point whose failure may be due to a worn
 * process first runs again in a new one. */
size_t simulator_run(struct simulator *simulator, const struct simulator_batch *batch);

/* Whether the simulator can tell, without simulating, which values it holds. */
bool simulator_reads_back(const struct simulator *simulator);
/* For one that can: false if it is given these values and is found to hold others. */
bool simulator_keeps_values(struct simulator *simulator, size_t scenario, const double *values,
                            struct error *error);

/* Call after ending a batch because its running point took too long. True if a worn process may
 * be to blame: the point then has no status yet, and must come first in the next batch. */
bool simulator_excuses_hang(struct simulator *simulator);
/* The number of points after which the simulator was found to need a new process, or SIZE_MAX. */
size_t simulator_process_lifetime(const struct simulator *simulator);

/* Ask when a batch ends early. False if no more points can run, for a reason that is no point's
 * fault: the simulator's files changed under the run, or no process could be started. */
bool simulator_usable(const struct simulator *simulator, struct error *error);
