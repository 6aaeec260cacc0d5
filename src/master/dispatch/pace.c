#include "master/dispatch/pace.h"

#include <math.h>

enum { MAX_BATCH = 256, RECENT_RUNS = 64, WORKERS_PER_RESERVE = 8 };
static const double batch_seconds = 2e-3;
/* Below this, a reserve would only trade the search's quality for dispatch speed. */
static const double slow_run = 0.02;
static const double high_wait_share = 0.01, low_wait_share = 0.004;
static const double pause_share = 0.0025, shortest_pause = 1e-4;
static const double longest_limit = 24 * 3600, slowest_factor = 20;
static const double patience_factor = 1000, least_patience = 30, most_patience = 3600;
static const double lasting_patience = 0.1, trial_patience = 0.125; /* shares of it */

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

/* A hang and a slow run look alike until the slow one ends, and one that ends raises the limit for
 * good. So the first overdue run gets much patience, which halves as runs use it up in vain. A
 * trial of twice the longest wait so far follows whenever the timeouts have earned it, and always
 * if they are the majority, for then the quick successes may be the exceptions. */
double pace_time_limit(const struct pace *pace) {
    if (pace->successes == 0)
        return longest_limit;
    double timeouts = (double)pace->timeouts, trial = 2 * pace->longest_timeout;
    double patience = fmin(fmax(patience_factor * pace->slowest, least_patience), most_patience);
    double limit = patience * fmax(exp2(-timeouts), lasting_patience);
    if (trial < longest_limit &&
        (pace->timeouts > pace->successes || trial <= trial_patience * patience * timeouts))
        limit = fmax(limit, trial);
    return fmax(limit, slowest_factor * pace->slowest);
}

double pace_longest_pause(const struct pace *pace, double quiet) {
    return pace->runs ? fmax(fmax(pace->mean, quiet) * pause_share, shortest_pause) : INFINITY;
}
