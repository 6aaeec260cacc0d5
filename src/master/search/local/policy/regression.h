/* Reward-weighted regression (section 3.1.1 of the report): a Gaussian fitted to weighted points.
 * A few heavy points cannot fix a whole covariance matrix, so its shape moves toward their
 * estimate only as far as their number allows. */
#pragma once

#include "master/search/numerics/gaussian.h"

/* The report's c, in exp(c (R - Rmax) / (Rmax - Rmin)). */
#define REWARD_SHARPNESS 10.0

/* Replaces each log by its exponential, scaled so that the largest is 1. One must be finite. */
void weights_from_logs(size_t count, double *logs);

/* The report's estimate, with a sphere as the shape to move from. `lone_variance` serves if all
 * the weight lies on one point. */
void regression_fit(struct gaussian *gaussian, const struct weighted_points *data,
                    double lone_variance);
/* Moves a policy to points that it drew. The spread is measured from the old mean: measured from
 * the new one, as in the report, it collapses on a slope before the policy arrives. */
void regression_update(struct gaussian *gaussian, const struct weighted_points *data,
                       bool diagonal);
