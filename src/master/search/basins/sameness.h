/* The one rule for whether two entries are the same optimum, where no more can be simulated. While
 * a search runs, valley tests gather the evidence that narrows an entry's reach. */
#pragma once

#include "master/search/core/core.h"

struct claim {
    struct optimum optimum;
    double reach; /* how far from its point its optimum may lie, in the unit cube */
};

/* Of two entries without other evidence, those closer than this are one answer. */
double sameness_default_reach(const struct search_core *core);
/* The reach of an entry of one run's list. The run has shown them to differ, so each reaches at
 * most half way to the next. */
double sameness_reach_in_list(const struct search_core *core, size_t count,
                              const struct optimum *list, size_t index);
/* Whether a valley can run across this axis's steps, as some other parameter is much finer. */
bool sameness_has_stairs(const struct search_problem *problem, size_t axis);
/* How far apart two rows are along ordered axes, if by at most one step on each; else 0. */
double sameness_stair_length(const struct search_core *core, size_t row, size_t other);
bool sameness_holds(const struct search_core *core, const struct claim *better,
                    const struct claim *worse);
/* Ranks the claims and keeps one for each optimum: the best, or a converged one that ties with it.
 * Returns how many are left. */
size_t sameness_keep_distinct(const struct search_core *core, size_t count, struct claim *claims);
