/* What formulas and constraints need beyond math.h. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>

static inline double lookup_sign(double x) {
    return x == 0 || isnan(x) ? x : copysign(1, x);
}

/* It has the sign of the divisor. */
static inline double lookup_modulo(double x, double divisor) {
    double rest = fmod(x, divisor) + 0.0;
    return lookup_sign(rest) == -lookup_sign(divisor) ? rest + divisor : rest;
}

/* Unlike fmin and fmax, these hide no NaN. */
static inline double lookup_least(double a, double b) {
    return b < a || isnan(b) ? b : a;
}

static inline double lookup_greatest(double a, double b) {
    return b > a || isnan(b) ? b : a;
}

/* The excess of a comparison that holds where gap <= slack + share * size. */
static inline double lookup_compare(double gap, double size, double share, double slack,
                                    double scale, bool strict) {
    double beyond = gap - slack - share * size;
    return beyond == 0 && strict ? DBL_EPSILON : beyond / scale;
}

/* A test is never nearly true, so any other alternative is nearer than one that fails. */
static inline double lookup_test(double excess) {
    return excess <= 0 ? -1 : excess > 0 ? DBL_MAX : excess;
}

static inline double lookup_finite(double excess, double undefined) {
    return excess == DBL_MAX ? 1 : isfinite(excess) ? excess : excess < 0 ? -undefined : undefined;
}
