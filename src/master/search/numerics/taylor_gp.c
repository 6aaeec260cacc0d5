#include "master/search/numerics/taylor_gp.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* Prior variances, against 1 for an entry of the Hessian. */
static const double slope_prior = 1e6;                                        /* S */
static const double radial_cubic = 0.4, quartic = 0.15, radial_quartic = 0.2; /* c3, c4, r4 */
static const double remainder_prior = 0.4;                                    /* c5 */
static const double height_prior = 0.002, most_height_noise = 100; /* c6, and its product's limit */
/* D, for each parameter. Parameters differ in sensitivity more than they interact. Squaring makes
 * them interact in a cost where they do not in its residuals. */
static const double usual_diagonal = 0.8, separable_diagonal = 8;
static const double rounding_share = 1e-13;

/* A tight prior on the mean curvature leaves unexplored directions soft, so steps try them. Under
 * noise there is too little signal to spare for that. */
static double trace_prior(const struct taylor_gp *gp) {
    return gp->noisy ? 100 : 0.15;
}

static double diagonal_prior(const struct taylor_gp *gp) {
    return (gp->separable ? separable_diagonal : usual_diagonal) * (double)gp->dim;
}

/* The kernel without its slope and diagonal terms. */
static inline double curved_kernel(double trace, double bend, double dot, double lengths) {
    double bent = bend * dot;
    return lengths * (trace + radial_cubic * bent + radial_quartic * bend * bend * lengths) +
           dot * dot * (1 + bent * (1 + quartic * bent));
}

static double remainder_variance(const struct taylor_gp *gp, double length2) {
    double bent = gp->bend * length2;
    return remainder_prior * length2 * length2 * bent * bent * bent;
}

static double height_variance(const struct taylor_gp *gp, size_t sample) {
    if (!gp->of_residuals)
        return 0;
    double length2 = gp->lengths2[sample];
    return fmin(height_prior * gp->heights[sample] * gp->bend * length2, most_height_noise) *
           (gp->squares_gram[sample * gp->count + sample] +
            curved_kernel(trace_prior(gp), gp->bend, length2, length2 * length2));
}

void taylor_gp_resize(struct taylor_gp *gp, size_t dim, size_t count) {
    gp->dim = dim;
    gp->count = count;
    if (gp->offsets && count <= gp->capacity)
        return;
    size_t rows = gp->capacity = count + count / 4 + dim;
    gp->offsets = memory_resize(gp->offsets, rows * (3 * dim + 4 * rows + 2), sizeof(double));
    gp->squares = gp->offsets + rows * dim;
    gp->scratch = gp->squares + rows * dim;
    gp->lengths2 = gp->scratch + rows * dim;
    gp->heights = gp->lengths2 + rows;
    gp->gram = gp->heights + rows;
    gp->squares_gram = gp->gram + rows * rows;
    gp->factor = gp->squares_gram + rows * rows;
    gp->spare = gp->factor + rows * rows;
}

void taylor_gp_free(struct taylor_gp *gp) {
    free(gp->offsets);
}

void taylor_gp_place(struct taylor_gp *gp, const double *axes) {
    int count = (int)gp->count, dim = (int)gp->dim;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, dim, dim, 1, gp->offsets, dim, axes,
                dim, 0, gp->squares, dim);
    for (size_t i = 0; i < gp->count * gp->dim; i++)
        gp->squares[i] *= gp->squares[i];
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
    swap(&gp->noise, &gp->spare_noise);
}

bool taylor_gp_factor(struct taylor_gp *gp, double bend, double noise) {
    size_t count = gp->count;
    taylor_gp_revert(gp);
    gp->bend = bend;
    gp->noise = noise;
    double trace = trace_prior(gp);
    for (size_t i = 0; i < count; i++) {
        const double *gram = gp->gram + i * count, *squares = gp->squares_gram + i * count;
        double *row = gp->factor + i * count, length2 = gp->lengths2[i];
#pragma omp simd
        for (size_t j = i; j < count; j++)
            row[j] = slope_prior * gram[j] + squares[j] + noise +
                     curved_kernel(trace, bend, gram[j], length2 * gp->lengths2[j]);
        row[i] += rounding_share * row[i] + noise + remainder_variance(gp, length2) +
                  height_variance(gp, i);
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

void taylor_gp_curved_part(struct taylor_gp *gp, const double *x, const double *axes,
                           size_t n_outputs, const double *weights, double *values,
                           double *gradients) {
    size_t dim = gp->dim, count = gp->count;
    double *along = NEW(double, 2 * dim + count), *squares = along + dim, *kernel = squares + dim;
    double length2 = vector_dot(dim, x, x), trace = trace_prior(gp);
    matrix_apply(dim, dim, axes, x, along);
    for (size_t a = 0; a < dim; a++)
        squares[a] = diagonal_prior(gp) * along[a] * along[a];
    for (size_t i = 0; i < count; i++)
        for (size_t a = 0; a < dim; a++)
            gp->spare[i * dim + a] = 2 * diagonal_prior(gp) * along[a] * gp->squares[i * dim + a];
    /* Row i of the scratch becomes the gradient of k(x, sample i). */
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, (int)dim, (int)dim, 1,
                gp->spare, (int)dim, axes, (int)dim, 0, gp->scratch, (int)dim);
    for (size_t i = 0; i < count; i++) {
        const double *sample = gp->offsets + i * dim;
        double dot = vector_dot(dim, x, sample), lengths = length2 * gp->lengths2[i];
        kernel[i] =
            vector_dot(dim, squares, gp->squares + i * dim) + curved_kernel(trace, 0, dot, lengths);
        vector_add(dim, gp->scratch + i * dim, 2 * dot, sample);
        vector_add(dim, gp->scratch + i * dim, 2 * trace * gp->lengths2[i], x);
    }
    matrix_apply(n_outputs, count, weights, kernel, values);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)n_outputs, (int)dim, (int)count, 1,
                weights, (int)count, gp->scratch, (int)dim, 0, gradients, (int)dim);
    free(along);
}

/* Leaves k(x, sample) in the scratch, and returns k(x, x). */
static double kernel_row(struct taylor_gp *gp, const double *x, const double *axes) {
    size_t dim = gp->dim;
    double *squares = NEW(double, dim), length2 = vector_dot(dim, x, x);
    matrix_apply(dim, dim, axes, x, squares);
    for (size_t a = 0; a < dim; a++)
        squares[a] *= squares[a];
    for (size_t i = 0; i < gp->count; i++) {
        double dot = vector_dot(dim, x, gp->offsets + i * dim);
        gp->scratch[i] = slope_prior * dot +
                         diagonal_prior(gp) * vector_dot(dim, squares, gp->squares + i * dim) +
                         curved_kernel(trace_prior(gp), gp->bend, dot, length2 * gp->lengths2[i]);
    }
    double prior = slope_prior * length2 + diagonal_prior(gp) * vector_dot(dim, squares, squares) +
                   curved_kernel(trace_prior(gp), gp->bend, length2, length2 * length2);
    free(squares);
    return prior;
}

double taylor_gp_mean(struct taylor_gp *gp, const double *x, const double *axes,
                      const double *weights) {
    double sum = 0;
    kernel_row(gp, x, axes);
    for (size_t i = 0; i < gp->count; i++)
        sum += (gp->scratch[i] + gp->noise) * weights[i];
    return sum;
}

double taylor_gp_variance(struct taylor_gp *gp, const double *x, const double *axes) {
    double prior = kernel_row(gp, x, axes);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, (int)gp->count, gp->factor,
                (int)gp->count, gp->scratch, 1);
    return fmax(prior - vector_dot(gp->count, gp->scratch, gp->scratch), 0) +
           remainder_variance(gp, vector_dot(gp->dim, x, x));
}
