/* How a policy meets the bounds of the cube.
 *
 * Against a bound the reward has a slope, which outweighs the curvature along the free axes. A
 * policy would shrink for the sake of those slopes long before it arrived, so it holds such axes
 * on their bounds and searches along the others. The review of its optimum probes them again. */
#pragma once

#include "master/search/numerics/gaussian.h"

/* Holds each axis on which the Gaussian is narrow and touches a bound. Returns whether it changed,
 * and so must be factorized. */
bool bounds_hold(struct gaussian *gaussian);
/* Whether a draw is in the cube. One that misses it by a hair, as on a held axis, is moved in. */
bool bounds_admit(size_t dim, double *point);
/* Narrows a Gaussian whose draws all miss the cube, and steps it back from the bounds. It must
 * then be factorized. */
void bounds_pull_inside(struct gaussian *gaussian);
