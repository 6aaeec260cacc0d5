/* Judges the list of optima of one run. docs/audit.md defines the faults. */
#pragma once

#include "posed.h"

#include "master/search/search.h"

enum fault {
    FAULT_FALSE,
    FAULT_INFEASIBLE,
    FAULT_DUPLICATE,
    FAULT_FLAT,
    FAULT_HIDDEN,
    FAULT_MISSED,
    FAULT_OPEN,
    /* The audit sets no limit on the rest. */
    FAULT_LOST,
    FAULT_ECHO,
    FAULT_STAIR,
    FAULT_UNMARKED,
    FAULT_BEATEN,
    FAULT_COUNT,
};

extern const char *const fault_names[FAULT_COUNT];

struct outcome {
    size_t n_samples, n_listed;
    const double *points;     /* n_samples x the posed dim */
    const double *objectives; /* as the search saw them */
    const struct optimum *listed;
};

struct verdict {
    size_t converged;
    size_t counts[FAULT_COUNT];
    char examples[FAULT_COUNT][256]; /* of the first of each kind */
};

/* `best` is the least true objective that is known. */
struct verdict judge(const struct posed *posed, double best, const struct outcome *outcome);
