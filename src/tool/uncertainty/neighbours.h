/* The samples near an optimum from which its slopes are estimated, with their residuals. */
#pragma once

#include "common/archive/trial_scorer.h"
#include "tool/analysis/landscape.h"

struct neighbours {
    size_t count, dim, n_residuals;
    double *offsets;   /* count x dim, in the unit cube times the metric; the first is the optimum
                          itself */
    double *residuals; /* count x n_residuals: those of measurements, so none that is one-sided */
};

/* Far rows show a slope through rounding or noise, and near ones through strong curvature. */
enum breadth { BREADTH_WIDE, BREADTH_NEAR, BREADTH_NEAREST, BREADTH_COUNT };

struct neighbourhood {
    const struct landscape *landscape;
    struct trial_scorer *scorer;
    size_t centre; /* a row of the landscape, whose choices from lists the others must share */
    size_t dim;
    const size_t *axes;   /* those that may vary */
    const double *metric; /* what a unit along each of them counts as, at most 1 */
    enum breadth breadth;
};

struct neighbours neighbours_gather(const struct neighbourhood *where);
void neighbours_free(struct neighbours *neighbours);

/* Like leeway_ladder, for the short moves that measure a slope. */
size_t neighbours_plan(const struct axis *axis, double value, int side, double *values);
