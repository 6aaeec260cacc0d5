/* Turns the basins that a method knows into the list that the user sees. */
#pragma once

#include "master/search/core/scale.h"

/* Orders two optima for qsort: the better first, then the earlier. */
int shortlist_compare(const void *left, const void *right);
/* Under noise two optima tie unless their means differ by more than this. */
double shortlist_noise_margin(const struct optimum *first, const struct optimum *second);
/* Whether a converged optimum ties with the best, and is closer to the user's start
 * point than its rival. */
bool shortlist_is_closer_tie(const struct search_core *core, const struct optimum *best,
                             const struct optimum *optimum, const struct optimum *rival);
/* Ranks the optima in place and keeps those that are feasible, wanted and far enough apart.
 * Returns how many are left. */
size_t shortlist_optima(const struct search_core *core, size_t count, struct optimum *optima);
