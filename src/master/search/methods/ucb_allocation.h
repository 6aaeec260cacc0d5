/* Shares the evaluations among the kinds of start, by an upper confidence bound on the rate at
 * which each finds new wanted optima. Finds are counts, so their standard deviation is their root:
 *
 *     bound = ((n + sqrt(n)) / 2 + prior) / (evaluations + first cost)
 *
 * Both counts fade, as the easy optima go first. */
#pragma once

#include "master/search/core/core.h"

enum { MOST_STARTS = 16 };

/* Plain data. */
struct allocation {
    double spent[MOST_STARTS], found[MOST_STARTS];
    double age; /* evaluations */
};

void allocation_charge(struct allocation *allocation, size_t start);
/* 0 if the prior is. `first_cost` is for each parameter and one more. */
double allocation_bound(const struct allocation *allocation, const struct search_core *core,
                        size_t start, double prior, double first_cost);
