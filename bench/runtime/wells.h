/* The benchmarks' landscape: four wells in [-1, 1]^n, and a simulator's spread of run times. */
#pragma once

#include <math.h>
#include <stddef.h>

static inline double wells(size_t dim, const double *x) {
    double least = INFINITY;
    for (int well = 1; well <= 4; well++) {
        double sum = 0.01 * well;
        for (size_t i = 0; i < dim; i++) {
            double gap = x[i] - 0.6 * sin(well * ((double)i + 1));
            sum += (1 + (double)(i % 5)) * gap * gap;
        }
        least = fmin(least, sum);
    }
    return log1p(least);
}

/* Log-normal with a spread of 0.5 and a mean of 1, from a standard normal number. */
static inline double run_time_factor(double normal) {
    return exp(0.5 * normal - 0.125);
}
