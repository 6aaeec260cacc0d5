#include "master/dispatch/pace.h"

#include <math.h>

enum { MAX_BATCH = 256, RECENT_RUNS = 64, WORKERS_PER_RESERVE = 8 };
static const double batch_seconds = 2e-3;
/* Below this, a reserve would only trade the search's quality for dispatch speed. */
static const double slow_run = 0.02;
static const double high_wait_share = 0.01, low_wait_share = 0.004;
static const double pause_share = 0.0025, shortest_pause = 1e-4;
static const double first_time_limit = 24 * 3600, slowest_factor = 20;
static const double first_floor = 30, last_floor = 3;

void pace_observe(struct pace *pace, enum sample_status status, double seconds) {
    pace->runs++;
    pace->mean += (seconds - pace->mean) / fmin((double)pace->runs, RECENT_RUNS);
    pace->worked += seconds;
    pace->period_runs++;
    if (status == SAMPLE_TIMEOUT) {
        pace->timeouts++;
        pace->longest_timeout = fmax(pace->longest_timeout, seconds);
    } else if (status == SAMPLE_OK) {
        pace->successes++;
        pace->slowest = fmax(pace->slowest, seconds);
    }
}

void pace_observe_wait(struct pace *pace, double seconds, size_t n_workers) {
    pace->waited += seconds;
    if (pace->period_runs < n_workers)
        return;
    double share = pace->waited / (pace->waited + pace->worked);
    size_t most = pace->mean >= slow_run ? n_workers / WORKERS_PER_RESERVE : 0;
    if (share > high_wait_share)
        pace->reserve += (size_t)ceil(2 * share * (double)n_workers);
    else if (share < low_wait_share && pace->reserve > 0)
        pace->reserve--;
    pace->reserve = pace->reserve < most ? pace->reserve : most;
    pace->waited = pace->worked = 0;
    pace->period_runs = 0;
}

size_t pace_batch(const struct pace *pace) {
    /* No batch is larger than the evidence for it. */
    double most = fmin((double)pace->successes, MAX_BATCH);
    return (size_t)fmax(1, fmin(batch_seconds / fmax(pace->mean, 1e-9), most));
}

/* A hiccup of the machine must not end a fast simulator's run, hence the floor. Each run that
 * reaches it is evidence of real hangs, and halves it. But if most runs reach the limit, the quick
 * successes were the exceptions, and the limit doubles until the usual run fits. */
double pace_time_limit(const struct pace *pace) {
    if (pace->successes == 0)
        return first_time_limit;
    double floor = fmax(first_floor * exp2(-(double)pace->timeouts), last_floor);
    if (pace->timeouts > pace->successes)
        floor = fmax(floor, fmin(2 * pace->longest_timeout, first_time_limit));
    return fmax(slowest_factor * pace->slowest, floor);
}

double pace_longest_pause(const struct pace *pace, double quiet) {
    return pace->runs ? fmax(fmax(pace->mean, quiet) * pause_share, shortest_pause) : INFINITY;
}
