/* The policy that a branch is followed by: a Gaussian process from a context's place u to the
 * parameters, on the branch's nearest entries (Rasmussen and Williams 2006, sections 2.2 and 5.4).
 *
 *     k(u, v) = A (1 + u'v / l^2) + exp(-|u - v|^2 / 2 l^2) + nugget
 *
 * Places count from the nearest entry's, and A is so large that a plane costs nothing. All
 * parameters share the length l and the nugget, which are the likeliest of a few. */
#pragma once

#include "master/planning/map/graph.h"

enum { MOST_PREDICTORS = 20 };

struct known_entries {
    size_t count; /* at least 1, with the nearest first */
    size_t contexts[MOST_PREDICTORS];
    const double *points[MOST_PREDICTORS];
};

/* The guess lies in the unit cube. */
void predictor_guess(const struct graph *graph, const struct known_entries *known, size_t context,
                     size_t dim, bool flat, double *guess);
