/* What can be said of one simulation. The values are stored in archives: only add at the end. */
#pragma once

#include <stddef.h>

enum sample_status {
    SAMPLE_OK,
    SAMPLE_FAILED,  /* the simulator reported an error, or its results could not be read */
    SAMPLE_CRASHED, /* it died of a signal */
    SAMPLE_TIMEOUT,
    SAMPLE_INVALID, /* an output, the objective or a constraint is not finite */
    SAMPLE_STATUS_COUNT,
};

/* The residuals behind the outputs that compare traces; see problem/trace_fit.h. */
struct trace_terms {
    const double *values; /* NaN if the result came without them */
    size_t count;
};

struct simulation {
    enum sample_status status;
    double started; /* Unix time */
    double seconds;
    char message[256]; /* the cause, in the simulator's words where it gave any; "" if ok */
};

/* Why the point was proposed. */
enum stage {
    STAGE_START,      /* the user suggested it */
    STAGE_IMPORTED,   /* it came with its result, and costs no evaluation */
    STAGE_EXPLORE,    /* drawn over the whole box */
    STAGE_POLICY,     /* drawn from a cluster's policy */
    STAGE_MODEL,      /* chosen by a model of a cluster */
    STAGE_PROBE,      /* tests a basin: is it smooth, flat, or the same as another? */
    STAGE_REPEAT,     /* simulated again to measure noise */
    STAGE_HOP,        /* placed by the pattern of the known optima */
    STAGE_POPULATION, /* bred from a population, or drawn from a mixture that was fitted to one */
    STAGE_FOLLOW,     /* on a branch's way from one context to the next */
    STAGE_CHECK,      /* interpolated between contexts, so it is a result of none of them */
    STAGE_COUNT,
};

enum cluster_state {
    CLUSTER_ACTIVE,
    CLUSTER_PAUSED,
    CLUSTER_CONVERGED,
    CLUSTER_MERGED,
    CLUSTER_STATE_COUNT,
};

/* How the objectives of a point's cases become one. */
enum over_cases { OVER_MEAN, OVER_WORST, OVER_SUM, OVER_CASES_COUNT };

#define NO_CLUSTER (-1)
