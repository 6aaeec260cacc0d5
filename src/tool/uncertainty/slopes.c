/* Universal kriging with a linear trend (Rasmussen and Williams, Gaussian Processes for Machine
 * Learning, section 2.7). At an offset x each residual is
 *
 *     r(x) = r0 + J x + e(x),   cov(e(x), e(y)) = s^2 (g^2 + g^3 + [same sample] u(x)),
 *     g = x'y / length^2,       u = g^3 / 10 + g^4 + (floor / length)^4,
 *
 * where g^2 and g^3 are the next terms of a Taylor series, and u stands for the rest of it and for
 * rounding or noise, which outweighs curvature within `floor` of the optimum. Curvature thus
 * cancels as in a central difference wherever the samples allow. The length and the floor maximise
 * the restricted likelihood. Matrices in this file are column-major. */
#include "tool/uncertainty/slopes.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>

enum {
    SPARE_ROWS = 2, /* beyond those that a plane needs; they show its error */
    SCANS = 2,
};
/* What is tried, as powers of the square root of 10. */
enum { LEAST_LENGTH = -8, MOST_LENGTH = 2, LEAST_FLOOR = -20, MOST_FLOOR = 0 };
/* The shares of the cubic and quadratic terms that are independent from sample to sample. The
 * second keeps the covariance well conditioned. */
static const double loose_cubic = 0.1, loose_quadratic = 1e-8;
/* A faint prior on the slopes, which leaves a huge error in a direction that no sample spans. */
static const double ridge = 1e-7;

struct kriging {
    size_t count, dim, width; /* of the responses */
    const double *offsets;
    double *responses; /* width x (count + 1): the changes in the residuals, then r0 */
    double *basis;     /* n_residuals x width: what the responses are coordinates in */
    double *kernel, *scales;
    /* (count + dim) x (1 + dim + width): the whitened trend and responses, then their R factor */
    double *system;
    size_t height;
    double deviation; /* s */
};

struct setting {
    int length, floor;
};

static void factor_qr(size_t rows, size_t columns, double *matrix) {
    double *reflectors = NEW(double, columns);
    LAPACKE_dgeqrf(LAPACK_COL_MAJOR, (int)rows, (int)columns, matrix, (int)rows, reflectors);
    free(reflectors);
}

/* Only inner products of residual vectors matter, so long ones are turned into a small basis. */
static void load_responses(struct kriging *kriging, const struct neighbours *neighbours) {
    size_t count = kriging->count, length = neighbours->n_residuals;
    double *vectors = NEW(double, length *(count + 1));
    vector_copy(length * count, vectors, neighbours->residuals);
    vector_copy(length, vectors + length * count, neighbours->residuals);
    for (size_t i = 0; i < count; i++)
        vector_add(length, vectors + i * length, -1, neighbours->residuals);
    double *reflectors = NEW(double, count + 1);
    LAPACKE_dgeqrf(LAPACK_COL_MAJOR, (int)length, (int)count + 1, vectors, (int)length, reflectors);
    size_t width = kriging->width = length < count + 1 ? length : count + 1;
    kriging->responses = NEW(double, width *(count + 1));
    for (size_t i = 0; i <= count; i++)
        vector_copy(i < width ? i + 1 : width, kriging->responses + i * width,
                    vectors + i * length);
    LAPACKE_dorgqr(LAPACK_COL_MAJOR, (int)length, (int)width, (int)width, vectors, (int)length,
                   reflectors);
    kriging->basis = vectors;
    free(reflectors);
}

/* The variances span many decades, so the kernel is scaled to a unit diagonal. */
static bool factor_kernel(struct kriging *kriging, struct setting setting) {
    size_t count = kriging->count;
    double *kernel = kriging->kernel, *scales = kriging->scales;
    double noise = pow(10, 2 * (setting.floor - setting.length));
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, (int)count, (int)kriging->dim,
                pow(10, -setting.length), kriging->offsets, (int)kriging->dim, 0, kernel,
                (int)count);
    for (size_t i = 0; i < count; i++) {
        double g = kernel[i * count + i];
        scales[i] = sqrt(g * g * (1 + loose_quadratic + g * (1 + loose_cubic + g)) + noise);
    }
    for (size_t j = 0; j < count; j++)
        for (size_t i = j; i < count; i++) {
            double g = kernel[j * count + i];
            kernel[j * count + i] = i == j ? 1 : g * g * (1 + g) / (scales[i] * scales[j]);
        }
    return LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', (int)count, kernel, (int)count) == 0;
}

static void factor_system(struct kriging *kriging) {
    size_t count = kriging->count, dim = kriging->dim, height = kriging->height;
    size_t columns = 1 + dim + kriging->width;
    vector_fill(height * columns, kriging->system, 0);
    for (size_t i = 0; i < count; i++) {
        double *row = kriging->system + i, weight = 1 / kriging->scales[i];
        row[0] = weight;
        cblas_daxpy((int)dim, weight, kriging->offsets + i * dim, 1, row + height, (int)height);
        cblas_daxpy((int)kriging->width, weight, kriging->responses + i * kriging->width, 1,
                    row + (1 + dim) * height, (int)height);
    }
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)count,
                (int)columns, 1, kriging->kernel, (int)count, kriging->system, (int)height);
    for (size_t j = 0; j < dim; j++)
        kriging->system[(1 + j) * height + count + j] = ridge;
    factor_qr(height, columns, kriging->system);
}

/* Returns minus the logarithm of the restricted likelihood, for each residual. */
static double fit(struct kriging *kriging, struct setting setting) {
    if (!factor_kernel(kriging, setting))
        return INFINITY;
    factor_system(kriging);
    size_t count = kriging->count, terms = 1 + kriging->dim, height = kriging->height;
    double squares = 0, freedom = (double)(count - terms);
    for (size_t j = terms; j < terms + kriging->width; j++) {
        const double *misfit = kriging->system + j * height + terms;
        squares += vector_dot((j < height ? j + 1 : height) - terms, misfit, misfit);
    }
    kriging->deviation = sqrt(fmax(squares / freedom, DBL_MIN));
    double cost = freedom * log(kriging->deviation);
    for (size_t i = 0; i < count; i++)
        cost += log(kriging->kernel[i * count + i] * kriging->scales[i]);
    for (size_t j = 0; j < terms; j++)
        cost += log(fabs(kriging->system[j * height + j]));
    return cost;
}

/* Moves one member of the setting to its best value in a range. */
static void scan(struct kriging *kriging, struct setting *setting, int *member, int least,
                 int most) {
    double lowest = INFINITY;
    int best = *member;
    for (*member = least; *member <= most; ++*member) {
        double cost = fit(kriging, *setting);
        best = cost < lowest ? *member : best;
        lowest = fmin(lowest, cost);
    }
    *member = best;
}

static void measure_steepness(const struct kriging *kriging, const double *signal,
                              double *steepness) {
    size_t dim = kriging->dim, width = kriging->width, height = kriging->height;
    double *jacobian = memory_clone(signal, dim * width, sizeof *signal);
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, (int)dim,
                (int)width, kriging->deviation, kriging->system + height + 1, (int)height, jacobian,
                (int)dim);
    for (size_t i = 0; i < dim; i++)
        steepness[i] = cblas_dnrm2((int)width, jacobian + i, (int)dim);
    free(jacobian);
}

/* With R = [R11 R12 .; 0 R22 Z; 0 0 .], the estimate is J' = R22^-1 Z and its error has the
 * covariance s^2 (R22' R22)^-1. So if Z / s = U diag(gains) W', then v_k = R22' u_k / s. */
static bool decompose(const struct kriging *kriging, size_t n_residuals, struct slopes *slopes) {
    size_t dim = kriging->dim, width = kriging->width, height = kriging->height;
    size_t rank = dim < width ? dim : width, wide = dim > width ? dim : width;
    double *signal = NEW(double, dim *wide), *work = NEW(double, dim);
    for (size_t j = 0; j < width; j++)
        vector_add(dim, signal + j * dim, 1 / kriging->deviation,
                   kriging->system + (1 + dim + j) * height + 1);
    measure_steepness(kriging, signal, slopes->steepness);
    bool done = LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'S', 'O', (int)dim, (int)wide, signal, (int)dim,
                               slopes->gains, slopes->directions, (int)dim, NULL, 1, work) == 0;
    vector_fill(dim - rank, slopes->gains + rank, 0);
    cblas_dgemv(CblasColMajor, CblasNoTrans, (int)rank, (int)width, 1, signal, (int)dim,
                kriging->responses + kriging->count * width, 1, 0, slopes->pulls, 1);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)n_residuals, (int)rank, (int)width, 1,
                kriging->basis, (int)n_residuals, signal, (int)dim, 0, slopes->images,
                (int)n_residuals);
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, (int)dim, (int)dim,
                1 / kriging->deviation, kriging->system + height + 1, (int)height,
                slopes->directions, (int)dim);
    free(signal);
    free(work);
    return done;
}

bool slopes_estimate(struct slopes *slopes, const struct neighbours *neighbours) {
    size_t count = neighbours->count, dim = neighbours->dim;
    *slopes = (struct slopes){dim,
                              NEW(double, dim *dim),
                              NEW(double, dim),
                              NEW(double, dim),
                              NEW(double, dim * neighbours->n_residuals),
                              NEW(double, dim)};
    if (count < 1 + dim + SPARE_ROWS)
        return false;
    struct kriging kriging = {.count = count,
                              .dim = dim,
                              .offsets = neighbours->offsets,
                              .kernel = NEW(double, count *count),
                              .scales = NEW(double, count),
                              .height = count + dim};
    load_responses(&kriging, neighbours);
    kriging.system = NEW(double, kriging.height *(1 + dim + kriging.width));
    struct setting setting = {0};
    for (int round = 0; round < SCANS; round++) {
        scan(&kriging, &setting, &setting.floor, LEAST_FLOOR, MOST_FLOOR);
        scan(&kriging, &setting, &setting.length, LEAST_LENGTH, MOST_LENGTH);
    }
    bool done =
        isfinite(fit(&kriging, setting)) && decompose(&kriging, neighbours->n_residuals, slopes);
    free(kriging.responses);
    free(kriging.basis);
    free(kriging.kernel);
    free(kriging.scales);
    free(kriging.system);
    return done;
}

void slopes_free(struct slopes *slopes) {
    free(slopes->directions);
    free(slopes->steepness);
    free(slopes->gains);
    free(slopes->images);
    free(slopes->pulls);
}
