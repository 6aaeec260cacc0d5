/* Short moves from a descent's centre that measure the slope where its model is least sure.
 * There is one direction a parameter. They are orthogonal in the metric, except that a parameter
 * on a bound or with coarse steps moves alone. */
#pragma once

#include "master/search/core/batch.h"
#include "master/search/local/model/subproblem.h"

struct slope_probes {
    size_t dim;
    double *moves;      /* one a row, in the cube, with whitened length 1 */
    double *white;      /* the same, whitened */
    double *covariance; /* of the slopes along them, in units of the signal's variance */
    bool *useful;
};

void slope_probes_init(struct slope_probes *probes, size_t dim);
void slope_probes_free(struct slope_probes *probes);
/* Returns the gain that knowing the slope is expected to add to the trial's: the sum over the
 * directions of variance / (2 curvature), as far as the radius allows. */
double slope_probes_assess(struct slope_probes *probes, const struct subproblem *problem,
                           const struct trial *trial);
/* Adds up to `most` probes of this whitened length, and none that would teach little. */
void slope_probes_choose(struct slope_probes *probes, const struct subproblem *problem,
                         const double *centre, double length, double least_variance, size_t most,
                         struct batch *batch);
/* One probe along a parameter, for a centre with no model yet. */
void slope_probes_along(struct search_core *core, const double *centre, size_t axis, double length,
                        struct batch *batch);
