/* Small dense helpers. Matrices are row-major. */
#pragma once

#include "common/base/rng.h"
#include "common/base/statistics.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline double vector_dot(size_t dim, const double *left, const double *right) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < dim; i++)
        sum += left[i] * right[i];
    return sum;
}

static inline double vector_distance2(size_t dim, const double *left, const double *right) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < dim; i++)
        sum += (left[i] - right[i]) * (left[i] - right[i]);
    return sum;
}

static inline double vector_length(size_t dim, const double *vector) {
    return sqrt(vector_dot(dim, vector, vector));
}

/* target += factor * source */
static inline void vector_add(size_t dim, double *target, double factor, const double *source) {
#pragma omp simd
    for (size_t i = 0; i < dim; i++)
        target[i] += factor * source[i];
}

static inline void vector_copy(size_t dim, double *target, const double *source) {
    memcpy(target, source, dim * sizeof *target);
}

static inline void vector_fill(size_t dim, double *target, double value) {
    for (size_t i = 0; i < dim; i++)
        target[i] = value;
}

/* NaN gives `low`. */
static inline double clamp(double value, double low, double high) {
    return value > high ? high : value > low ? value : low;
}

static inline void vector_clamp_to_cube(size_t dim, double *point) {
    for (size_t i = 0; i < dim; i++)
        point[i] = clamp(point[i], 0, 1);
}

void matrix_set_identity(size_t dim, double *matrix, double diagonal);
/* matrix += factor * vector * vector' */
void matrix_add_outer(size_t dim, double *matrix, double factor, const double *vector);
/* Removes from a vector its parts along these orthonormal rows, and scales it to length 1. Returns
 * the length that was left. */
double vector_orthonormalize(size_t dim, double *vector, size_t count, const double *rows);
/* product = matrix * vector */
void matrix_apply(size_t rows, size_t columns, const double *matrix, const double *vector,
                  double *product);
/* product = transpose(matrix) * vector */
void matrix_apply_transposed(size_t rows, size_t columns, const double *matrix,
                             const double *vector, double *product);
/* Replaces a symmetric matrix by its eigenvectors, one a row, with the values ascending.
 * A matrix that is not finite gives false, the identity and ones. */
bool matrix_eigen(size_t dim, double *matrix, double *values);
/* Both take a positive definite matrix. One that is not is replaced by its diagonal's mean times
 * the identity. The first returns the logarithm of the inverse's determinant. */
double matrix_invert(size_t dim, double *matrix);
/* Draws from the normal distribution with this covariance, which it overwrites. */
void matrix_draw(size_t dim, double *covariance, struct rng *rng, double *draw);
/* The nearest of the points, other than the one at index `except`. The distance is infinite if
 * there is none. */
size_t points_nearest(size_t count, size_t dim, const double *points, const double *point,
                      size_t except, double *distance);
