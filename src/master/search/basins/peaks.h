/* The optima that a population shows without any further simulation. */
#pragma once

#include "master/search/core/pool.h"

/* How many of the best members are looked at. */
#define PEAKS_MAX_MEMBERS 1000

/* What a population does over time. */
enum habit {
    HABIT_SCATTERS, /* it never converges */
    HABIT_NICHES,   /* it converges on many optima */
    HABIT_GATHERS,  /* it converges on one or a few */
};

/* The best member of each nearest-better cluster. Unless the population scatters, one has converged
 * if most members very close to it are within the tolerance of its reward. The caller frees the
 * list. */
size_t peaks_find(const struct search_core *core, const struct pool *population, enum habit habit,
                  struct optimum **optima);

/* The distance from a point to the nearest of the others. Neighbouring values of a stepped axis
 * count as equal, since no valley can lie between them. */
double distance_beyond_steps(const struct search_problem *problem, const double *point,
                             size_t count, const double *others);
