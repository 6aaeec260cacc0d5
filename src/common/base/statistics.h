/* Order statistics and moments of plain numbers. */
#pragma once

#include <stddef.h>

void values_sort(size_t count, double *values);
/* Sorts the values in passing. */
double values_quantile(size_t count, double *values, double share);

/* A running mean and sum of squared deviations (Welford 1962). It starts as zeros. */
struct running_moments {
    double count, mean, squares;
};

void moments_add(struct running_moments *moments, double value);
