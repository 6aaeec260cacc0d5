#include "common/base/linalg.h"

#include "common/base/memory.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

void matrix_set_identity(size_t dim, double *matrix, double diagonal) {
    vector_fill(dim * dim, matrix, 0);
    for (size_t i = 0; i < dim; i++)
        matrix[i * dim + i] = diagonal;
}

void matrix_add_outer(size_t dim, double *matrix, double factor, const double *vector) {
    for (size_t i = 0; i < dim; i++)
        vector_add(dim, matrix + i * dim, factor * vector[i], vector);
}

double vector_orthonormalize(size_t dim, double *vector, size_t count, const double *rows) {
    for (size_t k = 0; k < count; k++)
        vector_add(dim, vector, -vector_dot(dim, vector, rows + k * dim), rows + k * dim);
    double length = vector_length(dim, vector);
    for (size_t i = 0; i < dim && length > 0; i++)
        vector[i] /= length;
    return length;
}

void matrix_apply(size_t rows, size_t columns, const double *matrix, const double *vector,
                  double *product) {
    for (size_t i = 0; i < rows; i++)
        product[i] = vector_dot(columns, matrix + i * columns, vector);
}

void matrix_apply_transposed(size_t rows, size_t columns, const double *matrix,
                             const double *vector, double *product) {
    vector_fill(columns, product, 0);
    for (size_t i = 0; i < rows; i++)
        vector_add(columns, product, vector[i], matrix + i * columns);
}

bool matrix_eigen(size_t dim, double *matrix, double *values) {
    lapack_int order = (lapack_int)dim;
    /* LAPACK's columns are our rows. */
    bool solved = isfinite(vector_dot(dim * dim, matrix, matrix)) &&
                  !LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', order, matrix, order, values);
    if (!solved) {
        matrix_set_identity(dim, matrix, 1);
        vector_fill(dim, values, 1);
    }
    return solved;
}

/* Leaves the Cholesky factor in the upper triangle. */
static void factor_upper(size_t dim, double *matrix) {
    double mean = 0;
    for (size_t i = 0; i < dim; i++)
        mean += matrix[i * dim + i] / (double)dim;
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)dim, matrix, (int)dim) || !isfinite(mean))
        matrix_set_identity(dim, matrix, sqrt(clamp(mean, 1e-100, 1e100)));
}

double matrix_invert(size_t dim, double *matrix) {
    double log_determinant = 0;
    factor_upper(dim, matrix);
    for (size_t i = 0; i < dim; i++)
        log_determinant -= 2 * log(matrix[i * dim + i]);
    if (LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', (int)dim, matrix, (int)dim)) {
        matrix_set_identity(dim, matrix, 1);
        return 0;
    }
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < i; j++)
            matrix[i * dim + j] = matrix[j * dim + i];
    return log_determinant;
}

void matrix_draw(size_t dim, double *covariance, struct rng *rng, double *draw) {
    factor_upper(dim, covariance);
    rng_normals(rng, dim, draw);
    cblas_dtrmv(CblasRowMajor, CblasUpper, CblasTrans, CblasNonUnit, (int)dim, covariance, (int)dim,
                draw, 1);
}

size_t points_nearest(size_t count, size_t dim, const double *points, const double *point,
                      size_t except, double *distance) {
    size_t nearest = except == 0 ? 1 : 0;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double squared = vector_distance2(dim, point, points + i * dim);
        if (squared < least && i != except) {
            least = squared;
            nearest = i;
        }
    }
    *distance = sqrt(least);
    return nearest;
}
