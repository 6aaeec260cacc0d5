/* Turns the basins that a method knows into the list that the user sees. */
#pragma once

#include "master/search/core/method.h"

/* Orders two optima for qsort: the better first, then the earlier. */
int shortlist_compare(const void *left, const void *right);
/* Sorts them best first. */
void shortlist_rank(size_t count, struct optimum *optima);
/* Ranks the optima in place and keeps those that are feasible, wanted and far enough apart.
 * Returns how many are left. */
size_t shortlist_optima(const struct search_core *core, size_t count, struct optimum *optima);
