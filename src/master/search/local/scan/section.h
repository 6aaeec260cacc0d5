/* A global search along one parameter: STEP ("select the easiest point") with quadratic
 * interpolation.
 *
 * Where three knots bracket a parabola that dips below the best cost, it tries that dip. Otherwise
 * it halves the gap of least difficulty, the curvature that a cost would need to dip so there:
 *
 *     ((sqrt(left - goal) + sqrt(right - goal)) / width)^2 */
#pragma once

#include "master/search/core/core.h"

/* Fewer may have stepped over every ripple. */
enum { LEAST_KNOTS = 24 };

struct knot {
    double place, cost; /* in the unit cube; infinite if the simulation failed */
};

/* All zeros is an empty one. */
struct section {
    struct knot *knots; /* by place */
    size_t count, capacity;
};

void section_add(struct section *section, struct knot knot);
const struct knot *section_best(const struct section *section);
/* The next place to try, for a gain of at least `least_gain`. NaN if no gap is likely to hide one.
 */
double section_next(const struct section *section, const struct axis *axis, double least_gain);
/* Whether the cost falls from both ends to the best knot, but for rises that do not matter. */
bool section_has_one_dip(const struct section *section, double least_depth);
/* How far from the best knot the cost has risen by this much, or else the next knot is. */
double section_width(const struct section *section, double rise);
