#include "master/planning/map/predictor.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <lapacke.h>

struct kernel {
    double length, nugget;
};

/* The first is for entries too few to choose by. */
static const struct kernel kernels[] = {{4, 1e-4}, {8, 1e-8}, {8, 1e-6}, {4, 1e-6}, {4, 1e-2},
                                        {2, 1e-5}, {2, 1e-2}, {1, 1e-2}, {2, 1}};
/* Members of a continuum scatter along it, which the policy must smooth and not follow. */
static const struct kernel for_continuum = {4, 0.3};
static const double plane_variance = 100;
enum { LEAST_TO_CHOOSE = 5 };

struct fit {
    const struct graph *graph;
    const struct known_entries *known;
    size_t dim;
    double factor[MOST_PREDICTORS * MOST_PREDICTORS]; /* Cholesky's, of the kernel matrix */
};

static double covariance(const struct fit *fit, struct kernel kernel, size_t context,
                         size_t other) {
    size_t origin = fit->known->contexts[0];
    double apart = pow(graph_distance(fit->graph, context, other) / kernel.length, 2);
    double product = (pow(graph_distance(fit->graph, context, origin) / kernel.length, 2) +
                      pow(graph_distance(fit->graph, other, origin) / kernel.length, 2) - apart) /
                     2;
    return plane_variance * (1 + product) + exp(-apart / 2) + (context == other) * kernel.nugget;
}

static bool factor(struct fit *fit, struct kernel kernel) {
    const struct known_entries *known = fit->known;
    for (size_t i = 0; i < known->count; i++)
        for (size_t j = 0; j <= i; j++)
            fit->factor[i * known->count + j] =
                covariance(fit, kernel, known->contexts[i], known->contexts[j]);
    int order = (int)known->count;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', order, fit->factor, order) == 0;
}

/* Twice the negative log likelihood, with the signal's size profiled out, of the entries beyond
 * those that only fix the plane. */
static double surprise(struct fit *fit, struct kernel kernel) {
    const struct known_entries *known = fit->known;
    size_t count = known->count;
    if (!factor(fit, kernel))
        return INFINITY;
    double *white = NEW(double, count * fit->dim), misfit = 1e-300, log_determinant = 0,
           freedom = 0;
    for (size_t i = 0; i < count; i++) {
        const double *row = fit->factor + i * count;
        double *own = white + i * fit->dim;
        vector_add(fit->dim, own, 1 / row[i], known->points[i]);
        vector_add(fit->dim, own, -1 / row[i], known->points[0]);
        for (size_t j = 0; j < i; j++)
            vector_add(fit->dim, own, -row[j] / row[i], white + j * fit->dim);
        if (i < LEAST_TO_CHOOSE - 2)
            continue;
        misfit += vector_dot(fit->dim, own, own);
        log_determinant += 2 * log(row[i]);
        freedom++;
    }
    free(white);
    return freedom * log(misfit) + log_determinant;
}

static struct kernel choose_kernel(struct fit *fit) {
    struct kernel best = kernels[0];
    double least = INFINITY;
    for (size_t k = 0; k < LENGTH(kernels) && fit->known->count >= LEAST_TO_CHOOSE; k++) {
        double own = surprise(fit, kernels[k]);
        if (own < least) {
            least = own;
            best = kernels[k];
        }
    }
    return best;
}

void predictor_guess(const struct graph *graph, const struct known_entries *known, size_t context,
                     size_t dim, bool flat, double *guess) {
    struct fit fit = {graph, known, dim, {0}};
    struct kernel kernel = flat ? for_continuum : choose_kernel(&fit);
    double weights[MOST_PREDICTORS];
    int order = (int)known->count;
    for (size_t i = 0; i < known->count; i++)
        weights[i] =
            covariance(&fit, (struct kernel){kernel.length, 0}, known->contexts[i], context);
    vector_copy(dim, guess, known->points[0]);
    if (!factor(&fit, kernel))
        return;
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', order, 1, fit.factor, order, weights, order);
    for (size_t i = 1; i < known->count; i++)
        for (size_t j = 0; j < dim; j++)
            guess[j] += weights[i] * (known->points[i][j] - known->points[0][j]);
    vector_clamp_to_cube(dim, guess);
}
