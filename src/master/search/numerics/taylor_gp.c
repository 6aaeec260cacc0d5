#include "master/search/numerics/taylor_gp.h"

#include "common/base/memory.h"
#include "master/search/numerics/linalg.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* Prior variances, against 1 for an entry of the Hessian. */
static const double slope_prior = 1e6;

/* A tight prior on the mean curvature leaves unexplored directions soft, so steps try them. Under
 * noise there is too little signal to spare for that. */
static double trace_prior(const struct taylor_gp *gp) {
    return gp->noisy ? 100 : 0.15;
}

/* Parameters differ in sensitivity more than they interact. */
static double diagonal_prior(const struct taylor_gp *gp) {
    return 0.8 * (double)gp->dim;
}

void taylor_gp_resize(struct taylor_gp *gp, size_t dim, size_t count) {
    gp->dim = dim;
    gp->count = count;
    if (gp->offsets && count <= gp->capacity)
        return;
    size_t rows = gp->capacity = count + count / 4 + dim;
    gp->offsets = memory_resize(gp->offsets, rows * (3 * dim + 4 * rows + 1), sizeof(double));
    gp->squares = gp->offsets + rows * dim;
    gp->scratch = gp->squares + rows * dim;
    gp->lengths2 = gp->scratch + rows * dim;
    gp->gram = gp->lengths2 + rows;
    gp->squares_gram = gp->gram + rows * rows;
    gp->factor = gp->squares_gram + rows * rows;
    gp->spare = gp->factor + rows * rows;
}

void taylor_gp_free(struct taylor_gp *gp) {
    free(gp->offsets);
}

void taylor_gp_place(struct taylor_gp *gp) {
    int count = (int)gp->count, dim = (int)gp->dim;
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, count, dim, 1, gp->offsets, dim, 0,
                gp->gram, count);
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, count, dim, diagonal_prior(gp),
                gp->squares, dim, 0, gp->squares_gram, count);
    for (size_t i = 0; i < gp->count; i++)
        gp->lengths2[i] = gp->gram[i * gp->count + i];
}

static void swap(double *first, double *second) {
    double kept = *first;
    *first = *second;
    *second = kept;
}

void taylor_gp_revert(struct taylor_gp *gp) {
    double *factor = gp->factor;
    gp->factor = gp->spare;
    gp->spare = factor;
    swap(&gp->log_determinant, &gp->spare_log_determinant);
    swap(&gp->bend, &gp->spare_bend);
}

bool taylor_gp_factor(struct taylor_gp *gp, double bend, double noise) {
    size_t count = gp->count;
    taylor_gp_revert(gp);
    gp->bend = bend;
    double trace = trace_prior(gp);
    for (size_t i = 0; i < count; i++) {
        const double *gram = gp->gram + i * count, *squares = gp->squares_gram + i * count;
        double *row = gp->factor + i * count, length2 = gp->lengths2[i];
#pragma omp simd
        for (size_t j = i; j < count; j++) {
            double dot = gram[j], bent = bend * dot, lengths = length2 * gp->lengths2[j];
            double radial = lengths * (trace + 0.4 * bent + 0.2 * bend * bend * lengths);
            row[j] = slope_prior * dot + squares[j] + radial +
                     dot * dot * (1 + bent * (1 + 0.15 * bent)) + noise;
        }
        /* The rest of the series acts as noise, and so does rounding. */
        double bent = bend * length2;
        row[i] += 1e-13 * row[i] + noise + 0.4 * length2 * length2 * bent * bent * bent;
    }
    /* The upper triangle by rows is LAPACK's lower one by columns. */
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)count, gp->factor, (int)count))
        return false;
    gp->log_determinant = 0;
    for (size_t i = 0; i < count; i++)
        gp->log_determinant += 2 * log(gp->factor[i * count + i]);
    return isfinite(gp->log_determinant);
}

double taylor_gp_misfit(struct taylor_gp *gp, size_t n_outputs, const double *values) {
    int count = (int)gp->count;
    double misfit = 0;
    for (size_t k = 0; k < n_outputs; k++) {
        vector_copy(gp->count, gp->scratch, values + k * gp->count);
        cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, count, gp->factor, count,
                    gp->scratch, 1);
        misfit += vector_dot(gp->count, gp->scratch, gp->scratch);
    }
    return misfit;
}

double taylor_gp_freedom(const struct taylor_gp *gp) {
    return (double)gp->count - (double)gp->dim - 1;
}

void taylor_gp_solve(const struct taylor_gp *gp, size_t n_outputs, double *values,
                     double *gradients) {
    int count = (int)gp->count, dim = (int)gp->dim;
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', count, (int)n_outputs, gp->factor, count, values,
                        count);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)n_outputs, dim, count, slope_prior,
                values, count, gp->offsets, dim, 0, gradients, dim);
}

/* sum += 2 * rows' * diag(weights) * rows */
static void add_outer_products(struct taylor_gp *gp, size_t count, const double *rows,
                               const double *weights, double *sum) {
    int dim = (int)gp->dim;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < gp->dim; j++)
            gp->scratch[i * gp->dim + j] = weights[i] * rows[i * gp->dim + j];
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, dim, dim, (int)count, 2, rows, dim,
                gp->scratch, dim, 1, sum, dim);
}

void taylor_gp_hessian(struct taylor_gp *gp, const double *weights, const double *axes,
                       double *hessian) {
    double *diagonal = gp->spare;
    matrix_set_identity(gp->dim, hessian,
                        2 * trace_prior(gp) * vector_dot(gp->count, weights, gp->lengths2));
    add_outer_products(gp, gp->count, gp->offsets, weights, hessian);
    matrix_apply_transposed(gp->count, gp->dim, gp->squares, weights, diagonal);
    for (size_t j = 0; j < gp->dim; j++)
        diagonal[j] *= diagonal_prior(gp);
    add_outer_products(gp, gp->dim, axes, diagonal, hessian);
}

void taylor_gp_gradient_covariance(struct taylor_gp *gp, double *covariance) {
    int count = (int)gp->count, dim = (int)gp->dim;
    vector_copy(gp->count * gp->dim, gp->scratch, gp->offsets);
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, count, dim,
                slope_prior, gp->factor, count, gp->scratch, dim);
    matrix_set_identity(gp->dim, covariance, slope_prior);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, dim, dim, count, -1, gp->scratch, dim,
                gp->scratch, dim, 1, covariance, dim);
}
