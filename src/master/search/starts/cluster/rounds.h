/* The start of the report's methods. A round explores the box, clusters its samples, and starts a
 * policy in each cluster (lines 1 to 8 of Algorithm 5). */
#pragma once

#include "master/search/starts/explore/explorer.h"
#include "master/search/starts/start.h"

struct default_count {
    size_t base, per_parameter;
};

/* `start_samples` and `population` of the options take the place of its defaults. */
struct round_plan {
    const struct explorer *explorer;
    /* It explores for so many samples, or generations of a population; without either, for ever. */
    struct default_count samples, generations, population;
    bool until_gathered;  /* else it explores for at most a third of the budget */
    bool finishes_niches; /* a descent goes on from each place where individuals have met */
    struct partition_plan partition;
};

extern const struct start round_start;
