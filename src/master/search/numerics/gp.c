#include "master/search/numerics/gp.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <lapacke.h>

static const double least_noise = 1e-10, most_noise = 10;
static const double least_signal = 1e-300;
/* The floor of a correlation's logarithm, which keeps slow subnormal numbers out of the factor. */
static const double least_log_correlation = -70;
/* Tuning starts from this noise, and keeps the lengths within this factor of the data's radius. */
static const double first_noise = 1e-2, length_range = 100;
/* Rprop (Riedmiller and Braun 1993), in logarithms: the first steps of a length and of the noise,
 * the factors for a slope that keeps or changes its sign, and the longest step. */
static const double first_length_step = 0.5, first_noise_step = -1;
static const double step_growth = 1.2, step_shrink = 0.5, longest_step = 2;

void gp_init(struct gp *gp, size_t dim, size_t capacity) {
    *gp = (struct gp){.dim = dim, .capacity = capacity, .noise = first_noise, .signal = 1};
    gp->lengths = NEW(double, 2 * dim + capacity * (dim + capacity + 1));
    gp->centre = gp->lengths + dim;
    gp->scaled = gp->centre + dim;
    gp->factor = gp->scaled + capacity * dim;
    gp->whitened = gp->factor + capacity * capacity;
    vector_fill(dim, gp->lengths, 1);
}

void gp_free(struct gp *gp) {
    free(gp->lengths);
    *gp = (struct gp){0};
}

static void scale_points(const struct gp *gp, size_t count, const double *points, double *scaled) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < gp->dim; j++)
            scaled[i * gp->dim + j] = (points[i * gp->dim + j] - gp->centre[j]) / gp->lengths[j];
}

/* The correlations of scaled points with the data, in rows of `capacity`. For the data
 * themselves, only the lower triangle. */
static void correlate(const struct gp *gp, size_t count, const double *scaled, double *rows) {
    size_t dim = gp->dim;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)gp->count, (int)dim, 1,
                scaled, (int)dim, gp->scaled, (int)dim, 0, rows, (int)gp->capacity);
    double *halves = NEW(double, gp->count);
    for (size_t j = 0; j < gp->count; j++)
        halves[j] = vector_dot(dim, gp->scaled + j * dim, gp->scaled + j * dim) / 2;
    for (size_t i = 0; i < count; i++) {
        double half = vector_dot(dim, scaled + i * dim, scaled + i * dim) / 2;
        double *row = rows + i * gp->capacity;
        for (size_t j = 0; j < (scaled == gp->scaled ? i + 1 : gp->count); j++)
            row[j] = exp(clamp(row[j] - half - halves[j], least_log_correlation, 0));
    }
    free(halves);
}

/* factor^-1 times each point's correlations. */
static double *project(const struct gp *gp, size_t count, const double *scaled) {
    double *rows = memory_new(count * gp->capacity, sizeof(double));
    correlate(gp, count, scaled, rows);
    if (count == 1)
        cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, (int)gp->count,
                    gp->factor, (int)gp->capacity, rows, 1);
    else
        cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)count,
                    (int)gp->count, 1, gp->factor, (int)gp->capacity, rows, (int)gp->capacity);
    return rows;
}

static void estimate_signal(struct gp *gp) {
    gp->signal = vector_dot(gp->count, gp->whitened, gp->whitened) / (double)gp->count;
    gp->signal = fmax(gp->signal, least_signal);
}

static bool factorize(struct gp *gp) {
    correlate(gp, gp->count, gp->scaled, gp->factor);
    for (size_t i = 0; i < gp->count; i++)
        gp->factor[i * gp->capacity + i] = 1 + gp->noise;
    return !LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)gp->count, gp->factor,
                                (int)gp->capacity);
}

static void find_centre(struct gp *gp, size_t count, const double *points) {
    vector_fill(gp->dim, gp->centre, 0);
    for (size_t i = 0; i < count; i++)
        vector_add(gp->dim, gp->centre, 1 / (double)count, points + i * gp->dim);
}

void gp_train(struct gp *gp, size_t count, const double *points, const double *values) {
    gp->count = count;
    find_centre(gp, count, points);
    scale_points(gp, count, points, gp->scaled);
    /* Correlations lie in [0, 1], so enough noise always makes the matrix positive definite. */
    while (!factorize(gp))
        gp->noise = fmax(10 * gp->noise, least_noise);
    gp->mean = 0;
    for (size_t i = 0; i < count; i++)
        gp->mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        gp->whitened[i] = values[i] - gp->mean;
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, (int)count, gp->factor,
                (int)gp->capacity, gp->whitened, 1);
    estimate_signal(gp);
}

double gp_log_likelihood(const struct gp *gp) {
    double sum = -(double)gp->count * (1 + log(2 * M_PI * gp->signal)) / 2;
    for (size_t i = 0; i < gp->count; i++)
        sum -= log(gp->factor[i * gp->capacity + i]);
    return sum;
}

/* Twice the likelihood's slopes in the logs of the lengths, then of the noise (their equation
 * 5.9). It spoils the factor. False if that is singular. */
static bool likelihood_slopes(struct gp *gp, double *slopes) {
    size_t count = gp->count, dim = gp->dim, stride = gp->capacity;
    double *pull = memory_new(count * (stride + dim + 2), sizeof(double)),
           *mixed = pull + count * stride;
    double *sums = mixed + count * dim, *alpha = sums + count;
    vector_copy(count, alpha, gp->whitened);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, (int)count, gp->factor,
                (int)stride, alpha, 1);
    bool inverted =
        !LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (int)count, gp->factor, (int)stride);
    correlate(gp, count, gp->scaled, pull);
    vector_fill(dim + 1, slopes, 0);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            double *entry = &pull[i * stride + j];
            *entry *= alpha[i] * alpha[j] / gp->signal - gp->factor[i * stride + j];
            sums[i] += *entry;
            sums[j] += j < i ? *entry : 0;
        }
        slopes[dim] += gp->noise * pull[i * stride + i];
    }
    cblas_dsymm(CblasRowMajor, CblasLeft, CblasLower, (int)count, (int)dim, 1, pull, (int)stride,
                gp->scaled, (int)dim, 0, mixed, (int)dim);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < dim; j++) {
            double coordinate = gp->scaled[i * dim + j];
            slopes[j] += 2 * coordinate * (sums[i] * coordinate - mixed[i * dim + j]);
        }
    free(pull);
    return inverted;
}

static double data_radius(struct gp *gp, size_t count, const double *points) {
    find_centre(gp, count, points);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += vector_distance2(gp->dim, points + i * gp->dim, gp->centre);
    return sum > 0 ? sqrt(sum / (double)count) : 1;
}

static double next_factor(double *step, double slope) {
    *step = copysign(
        fmin(fabs(*step) * (*step * slope > 0 ? step_growth : step_shrink), longest_step), slope);
    return exp(*step);
}

void gp_tune(struct gp *gp, size_t count, const double *points, const double *values, int steps,
             bool per_axis) {
    size_t dim = gp->dim;
    double *slopes = NEW(double, 3 * (dim + 1)), *moves = slopes + dim + 1, *best = moves + dim + 1;
    double radius = data_radius(gp, count, points), highest = -INFINITY;
    vector_fill(dim, gp->lengths, radius);
    vector_fill(dim, best, radius);
    gp->noise = best[dim] = first_noise;
    vector_fill(dim, moves, first_length_step);
    moves[dim] = first_noise_step;
    for (int step = 0; step < steps; step++) {
        gp_train(gp, count, points, values);
        double likelihood = gp_log_likelihood(gp), shared = 0;
        if (likelihood > highest) {
            highest = likelihood;
            vector_copy(dim, best, gp->lengths);
            best[dim] = gp->noise;
        }
        if (!likelihood_slopes(gp, slopes))
            break;
        for (size_t j = 0; j < dim; j++)
            shared += slopes[j];
        for (size_t j = 0; j < dim; j++) {
            double factor = next_factor(&moves[j], per_axis ? slopes[j] : shared);
            gp->lengths[j] =
                clamp(gp->lengths[j] * factor, radius / length_range, radius * length_range);
        }
        gp->noise =
            clamp(gp->noise * next_factor(&moves[dim], slopes[dim]), least_noise, most_noise);
    }
    vector_copy(dim, gp->lengths, best);
    gp->noise = best[dim];
    gp_train(gp, count, points, values);
    free(slopes);
}

bool gp_add(struct gp *gp, const double *point, double value) {
    size_t count = gp->count;
    if (count == gp->capacity)
        return false;
    double *scaled = NEW(double, gp->dim);
    scale_points(gp, 1, point, scaled);
    double *row = project(gp, 1, scaled);
    double pivot = 1 + gp->noise - vector_dot(count, row, row);
    bool distinct = pivot > least_noise / 10;
    if (distinct) {
        row[count] = sqrt(pivot);
        gp->whitened[count] =
            (value - gp->mean - vector_dot(count, row, gp->whitened)) / row[count];
        vector_copy(count + 1, gp->factor + count * gp->capacity, row);
        vector_copy(gp->dim, gp->scaled + count * gp->dim, scaled);
        gp->count++;
        estimate_signal(gp);
    }
    free(row);
    free(scaled);
    return distinct;
}

void gp_predict(const struct gp *gp, size_t count, const double *points, double *means,
                double *variances) {
    double *scaled = memory_new(count * gp->dim, sizeof(double));
    scale_points(gp, count, points, scaled);
    double *rows = project(gp, count, scaled);
    for (size_t i = 0; i < count; i++) {
        const double *row = rows + i * gp->capacity;
        means[i] = gp->mean + vector_dot(gp->count, row, gp->whitened);
        variances[i] = gp->signal * fmax(0, 1 - vector_dot(gp->count, row, row));
    }
    free(rows);
    free(scaled);
}

void gp_transfer(struct gp *gp, struct codec *codec) {
    codec_index(codec, &gp->count, gp->capacity + 1);
    CODEC_VALUE(codec, gp->noise);
    CODEC_VALUE(codec, gp->mean);
    CODEC_VALUE(codec, gp->signal);
    codec_doubles(codec, gp->lengths, (2 + gp->count) * gp->dim);
    codec_doubles(codec, gp->whitened, gp->count);
    for (size_t i = 0; i < gp->count; i++)
        codec_doubles(codec, gp->factor + i * gp->capacity, i + 1);
}
