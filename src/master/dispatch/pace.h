/* What the simulator's measured times mean for batches, time limits and work held in reserve. */
#pragma once

#include "common/sample.h"

#include <stddef.h>

/* All zero is a pace with nothing measured. */
struct pace {
    size_t runs, successes, timeouts;
    double mean;    /* seconds of the recent runs */
    double slowest; /* successful run */
    double longest_timeout;
    double worked, waited; /* the workers' seconds in the current period */
    size_t period_runs;
    size_t reserve; /* proposals to keep ready, so that no worker waits while a model is fitted */
};

void pace_observe(struct pace *pace, enum sample_status status, double seconds);
/* A worker had nothing to do for this long. */
void pace_observe_wait(struct pace *pace, double seconds, size_t n_workers);

/* Points for each message: one unless the simulator is faster than a message. */
size_t pace_batch(const struct pace *pace);
/* When to take a simulation for hung, if the config gives no timeout. */
double pace_time_limit(const struct pace *pace);
/* The longest that the master may sleep between looks for results, after `quiet` seconds without.
 */
double pace_longest_pause(const struct pace *pace, double quiet);
