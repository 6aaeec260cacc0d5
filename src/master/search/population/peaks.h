/* The optima that a population shows without any further simulation. */
#pragma once

#include "master/search/population/pool.h"

/* How many of the best members are looked at. */
#define PEAKS_MAX_MEMBERS 1000

/* The best member of each nearest-better cluster. In a `refined` population, one has converged if
 * most members very close to it are within the tolerance of its reward. The caller frees the list.
 */
size_t peaks_find(const struct search_core *core, const struct pool *population, bool refined,
                  struct optimum **optima);

/* The distance from a point to the nearest of the others. Neighbouring values of a stepped axis
 * count as equal, since no valley can lie between them. */
double distance_beyond_steps(const struct search_problem *problem, const double *point,
                             size_t count, const double *others);
