/* Points stay in their own units, so that steps stay exact. Lengths are those of the unit cube. */
#pragma once

#include "common/base/axis.h"
#include "common/base/rng.h"

#include <math.h>
#include <stdlib.h>

/* Within the range, but not on the steps. */
static inline double shifted(const struct axis *axis, double value, double length) {
    double moved = axis->log ? value * pow(axis->max / axis->min, length)
                             : value + length * (axis->max - axis->min);
    return moved < axis->min ? axis->min : moved > axis->max ? axis->max : moved;
}

static inline double length_between(const struct axis *axis, double from, double to) {
    return axis_to_unit(axis, to) - axis_to_unit(axis, from);
}

/* The largest along any axis. */
static inline double distance(size_t dim, const struct axis *axes, const double *from,
                              const double *to) {
    double largest = 0;
    for (size_t i = 0; i < dim; i++)
        largest = fmax(largest, fabs(length_between(&axes[i], from[i], to[i])));
    return largest;
}

static inline void draw_point(size_t dim, const struct axis *axes, struct rng *rng, double *x) {
    for (size_t i = 0; i < dim; i++)
        x[i] = axis_from_unit(&axes[i], rng_uniform(rng));
}

static inline void draw_direction(size_t dim, struct rng *rng, double *direction) {
    double norm = 0;
    rng_normals(rng, dim, direction);
    for (size_t i = 0; i < dim; i++)
        norm = hypot(norm, direction[i]);
    for (size_t i = 0; i < dim; i++)
        direction[i] /= norm;
}
