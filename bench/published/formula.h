/* For writing formulas. Indices count from 0, where the sources count from 1. */
#pragma once

#include "published.h"

#include <math.h>

#define FORMULA(name)                                                                              \
    void name(__attribute__((unused)) const struct published *problem, const double *x, double *y)

static inline double square(double value) {
    return value * value;
}

static inline double cube(double value) {
    return value * value * value;
}

/* The two excesses of low <= value <= high. */
static inline void keep_between(double low, double value, double high, double *excesses) {
    excesses[0] = low - value;
    excesses[1] = value - high;
}
