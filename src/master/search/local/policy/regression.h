/* Reward-weighted regression (section 3.1.1 of the report): a Gaussian fitted to weighted points.
 * A few heavy points cannot fix a whole covariance matrix, so its shape moves toward their
 * estimate only as far as their number allows. */
#pragma once

#include "master/search/core/pool.h"
#include "master/search/numerics/gaussian.h"

/* The report's weights (section 4.5), scaled to sum to the count:
 *
 *     w = exp(c s) / q(x),    s = (R - Rmax) / (Rmax - Rmin)
 *
 * where q is the density that drew x. Infeasible samples have s in [-2, -1), by their violation,
 * and failed ones no weight. One sample must have a reward. If `cut` is not 0, the samples must be
 * sorted best first, and those with s < -cut get no weight. The caller frees the weights. */
double *reward_weights(const struct pool *samples, double cut);

/* The weighted mean, and the weighted covariance S / (W (1 - 1/n)), blended with a sphere of the
 * same size. S is the scatter, W the sum of the weights and n their effective number.
 * `lone_variance` serves if all the weight lies on one point. */
void regression_fit(struct gaussian *gaussian, const struct weighted_points *data,
                    double lone_variance);
/* Moves a policy to points that it drew. For steps y = x - mean, and weights that sum to 1:
 *
 *     mean += sum w y,    C = scale ((1 - rate) C + rate sum w y y')
 *
 * With n effective points in d dimensions, rate = n / (n + (d + 1)^2 / 4), or n / (n + 2 (d + 1))
 * for a diagonal. The scale makes C's overall size follow the steps at the rate n d / (n d + 6).
 * Steps from the new mean, as in the report, would make it collapse on a slope. */
void regression_update(struct gaussian *gaussian, const struct weighted_points *data,
                       bool diagonal);
