#include "master/search/numerics/gaussian.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <lapacke.h>

static const double least_variance = 1e-40, most_variance = 1e100;
/* A point with less than this share of the weight adds nothing but time. */
static const double least_weight = 1e-18;
/* A singular covariance's diagonal is lifted by this share of its mean, growing by the factor until
 * it is regular. A lift as large as the mean gives way to a sphere. */
static const double first_lift = 1e-14, lift_growth = 100;

double weighted_moments(const struct weighted_points *data, double *mean, double *scatter) {
    size_t dim = data->dim;
    double total = 0;
    for (size_t i = 0; i < data->count; i++)
        total += data->weights[i];
    matrix_apply_transposed(data->count, dim, data->points, data->weights, mean);
    for (size_t j = 0; j < dim && total > 0; j++)
        mean[j] /= total;

    double *rows = memory_resize(NULL, data->count * dim, sizeof *rows);
    size_t used = 0;
    for (size_t i = 0; i < data->count; i++) {
        if (!(data->weights[i] > least_weight * total))
            continue;
        double root = sqrt(data->weights[i]), *row = rows + used++ * dim;
        for (size_t j = 0; j < dim; j++)
            row[j] = root * (data->points[i * dim + j] - mean[j]);
    }
    vector_fill(dim * dim, scatter, 0);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)dim, (int)used, 1, rows, (int)dim, 1,
                scatter, (int)dim);
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < i; j++)
            scatter[j * dim + i] = scatter[i * dim + j];
    free(rows);
    return total;
}

double weighted_size(const struct weighted_points *data) {
    double total = 0;
    for (size_t i = 0; i < data->count; i++)
        total += data->weights[i];
    return total * total / vector_dot(data->count, data->weights, data->weights);
}

double matrix_mean_diagonal(size_t dim, const double *matrix) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += matrix[i * dim + i];
    return sum / (double)dim;
}

void gaussian_init(struct gaussian *gaussian, size_t dim) {
    double *block = NEW(double, dim + 2 * dim * dim);
    *gaussian = (struct gaussian){dim, block, block + dim, block + dim + dim * dim, 0};
}

void gaussian_free(struct gaussian *gaussian) {
    free(gaussian->mean);
    *gaussian = (struct gaussian){0};
}

static bool try_cholesky(struct gaussian *gaussian) {
    size_t dim = gaussian->dim;
    vector_copy(dim * dim, gaussian->factor, gaussian->covariance);
    /* LAPACK's upper triangle is our lower one. */
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)dim, gaussian->factor, (int)dim) != 0)
        return false;
    gaussian->log_determinant = 0;
    for (size_t i = 0; i < dim; i++)
        gaussian->log_determinant += 2 * log(gaussian->factor[i * dim + i]);
    return isfinite(gaussian->log_determinant);
}

void gaussian_factorize(struct gaussian *gaussian) {
    size_t dim = gaussian->dim;
    double variance =
        clamp(matrix_mean_diagonal(dim, gaussian->covariance), least_variance, most_variance);
    for (int attempt = 0; !try_cholesky(gaussian); attempt++) {
        double lift = first_lift * pow(lift_growth, attempt);
        for (size_t i = 0; i < dim; i++)
            gaussian->covariance[i * dim + i] += variance * lift;
        if (lift >= 1)
            matrix_set_identity(dim, gaussian->covariance, variance);
    }
}

double gaussian_log_density(const struct gaussian *gaussian, const double *point) {
    double distance2;
    gaussian_distances2(gaussian, 1, point, &distance2);
    return -((double)gaussian->dim * log(2 * M_PI) + gaussian->log_determinant + distance2) / 2;
}

/* mean + factor z, for standard normal z */
void gaussian_draw(const struct gaussian *gaussian, struct rng *rng, double *point) {
    size_t dim = gaussian->dim;
    rng_normals(rng, dim, point);
    for (size_t i = dim; i-- > 0;)
        point[i] = gaussian->mean[i] + vector_dot(i + 1, gaussian->factor + i * dim, point);
}

void gaussian_distances2(const struct gaussian *gaussian, size_t count, const double *points,
                         double *distances2) {
    size_t dim = gaussian->dim;
    double *rows = memory_clone(points, count * dim, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        vector_add(dim, rows + i * dim, -1, gaussian->mean);
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)count,
                (int)dim, 1, gaussian->factor, (int)dim, rows, (int)dim);
    for (size_t i = 0; i < count; i++)
        distances2[i] = vector_dot(dim, rows + i * dim, rows + i * dim);
    free(rows);
}

double gaussian_spread(const struct gaussian *gaussian) {
    return sqrt(matrix_mean_diagonal(gaussian->dim, gaussian->covariance));
}

void gaussian_transfer(struct gaussian *gaussian, struct codec *codec) {
    codec_doubles(codec, gaussian->mean, gaussian->dim + gaussian->dim * gaussian->dim);
    if (codec->loading)
        gaussian_factorize(gaussian);
}
