/* The optima that a population shows without any further simulation. */
#pragma once

#include "master/search/population/pool.h"

/* How many of the best members are looked at. */
#define PEAKS_MAX_MEMBERS 1000

/* The best member of each nearest-better cluster. One has converged if most members very close to
 * it are within `tolerance` of its reward; with a tolerance of 0 none has. The caller frees the
 * list. */
size_t peaks_find(const struct pool *population, double tolerance, struct optimum **optima);
