/* A monotone rescaling of costs that makes a basin look quadratic. A peak that flattens out with
 * distance has a pole above its costs; a cone or a quartic has one below. It is the Box-Cox family,
 * and is chosen by the Gaussian process's likelihood. */
#pragma once

#include "common/base/rng.h"
#include "master/search/numerics/taylor_gp.h"

/* All zeros is the identity. */
struct warp {
    double pole;  /* a cost */
    double order; /* the warp's slope is proportional to |pole - cost|^-order */
};

/* The warped difference between two costs, with slope 1 at `centre`. */
double warp_apply(const struct warp *warp, double centre, double cost);
/* How far below `centre` the cost is whose warped value is `gain` below it. */
double warp_gain(const struct warp *warp, double centre, double gain);
/* Improves the warp for the factored process's samples, and gives their warped values. */
void warp_fit(struct warp *warp, struct taylor_gp *gp, struct rng *rng, double centre,
              const double *costs, double *values);
