/* How far a run has come, counted over the samples that a filter admits. */
#pragma once

#include "tool/analysis/failures.h"
#include "tool/filter.h"

struct tally {
    size_t samples, imported, infeasible;
    size_t statuses[SAMPLE_STATUS_COUNT];
    size_t optima, unconverged, on_rim;
    double best;             /* the best feasible objective; NaN if there is none */
    double seconds, longest; /* simulator time, without that of imported samples */
};

struct progress {
    const struct filter *filter;
    struct tally total, *contexts;
    size_t n_causes;
    struct failure_cause *causes;
    const char *state;   /* running, killed, stopped, failed, finished or merged */
    double elapsed;      /* seconds over all launches, up to the latest result */
    double latest;       /* when that result arrived; NaN if unknown */
    double seconds_left; /* NaN unless the run is live */
};

void progress_measure(struct progress *progress, const struct filter *filter);
void progress_free(struct progress *progress);
