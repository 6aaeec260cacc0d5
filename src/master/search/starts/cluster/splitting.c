/* Incremental component splitting (Constantinopoulos and Likas 2007; section 3.2.4 of the report).
 * It starts from one component and tries to split each along its longest axis, under a prior of
 * that component's own size. A split stands if both halves survive while the others are held. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/numerics/variational.h"

static void start_halves(struct variational *halves) {
    size_t dim = halves->data.dim;
    double *axes = memory_new(dim * (dim + 1), sizeof(double)), *variances = axes + dim * dim;
    vector_copy(dim * dim, axes, halves->prior.covariance);
    matrix_eigen(dim, axes, variances);
    const double *longest = axes + (dim - 1) * dim;
    double *upper = variational_add(halves, variances[dim - 1]);
    double *lower = variational_add(halves, variances[dim - 1]);
    double middle = vector_dot(dim, longest, halves->prior.mean);
    for (size_t i = 0; i < halves->data.count; i++) {
        upper[i] = vector_dot(dim, longest, halves->data.points + i * dim) > middle;
        lower[i] = 1 - upper[i];
    }
    free(axes);
}

/* Two halves can also survive on a chance lump in one Gaussian, so they must gain more likelihood
 * than the Bayesian information criterion charges for a component's (d + 1)(d + 2) / 2 unknowns.
 * With the masses N and the responsibilities r, that gain is
 *     N log|C| / 2 + sum_k N_k (log(N_k / N) - log|C_k| / 2) - sum w r log r */
static bool pays_its_way(struct variational *halves) {
    double dim = (double)halves->data.dim;
    double mass = halves->components[0].mass + halves->components[1].mass;
    /* The whole, under the priors of both its halves. */
    struct gaussian *whole = &halves->prior;
    for (size_t j = 0; j < whole->dim; j++)
        whole->covariance[j * whole->dim + j] +=
            2 * dim * halves->components[0].prior_variance / mass;
    gaussian_factorize(whole);
    double gain = mass * (whole->log_determinant + dim * log(mass / (2 * dim + mass))) / 2;
    for (size_t k = 0; k < 2; k++) {
        const struct component *half = &halves->components[k];
        double log_determinant = half->posterior.log_determinant - dim * log(dim + half->mass);
        gain += half->mass * (log(half->mass / mass) - log_determinant / 2);
        for (size_t i = 0; i < halves->data.count; i++) {
            double share = halves->responsibilities[k * halves->data.count + i];
            gain -= share > 0 ? halves->data.weights[i] * share * log(share) : 0;
        }
    }
    return gain > (dim + 1) * (dim + 2) / 4 * log(1 + mass);
}

static void try_split(struct variational *mixture, size_t index) {
    struct weighted_points share = mixture->data;
    size_t count = share.count;
    double *row = mixture->responsibilities + index * count, *weights = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = share.weights[i] * row[i];
    share.weights = weights;

    struct variational halves;
    variational_init(&halves, &share, 2, 0);
    start_halves(&halves);
    double variance = mixture->components[index].prior_variance =
        halves.components[0].prior_variance;
    variational_fit(&halves, VARIATIONAL_ITERATIONS, VARIATIONAL_TOLERANCE / 10);
    if (halves.count == 2 && pays_its_way(&halves)) {
        double *added = variational_add(mixture, variance);
        for (size_t i = 0; i < count; i++) {
            added[i] = row[i] * halves.responsibilities[i];
            row[i] -= added[i];
        }
    }
    variational_free(&halves);
    free(weights);
}

void cluster_by_splitting(const struct cluster_task *task, struct rng *rng, size_t *labels) {
    (void)rng;
    struct variational mixture;
    variational_init(&mixture, &task->data, task->max_clusters, 0);
    vector_fill(task->data.count, variational_add(&mixture, 0), 1);
    /* After each pass all components settle together, which can undo a split. */
    for (size_t before = 0; mixture.count > before;) {
        before = mixture.count;
        for (size_t k = 0; k < before && mixture.count < task->max_clusters; k++)
            try_split(&mixture, k);
        variational_fit(&mixture, VARIATIONAL_ITERATIONS, VARIATIONAL_TOLERANCE);
    }
    variational_label(&mixture, labels);
    variational_free(&mixture);
}
