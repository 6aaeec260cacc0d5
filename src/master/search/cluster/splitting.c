/* Incremental component splitting (Constantinopoulos and Likas 2007; section 3.2.4 of the report).
 * It starts from one component and tries to split each along its longest axis, under a prior of
 * that component's own size. A split stands if both halves survive while the others are held. */
#include "common/base/memory.h"
#include "master/search/cluster/variational.h"
#include "master/search/numerics/linalg.h"

#include <math.h>

enum { TEST_ITERATIONS = 300, SETTLE_ITERATIONS = 10 };
/* A half with less of the whole weight than this is on its way out. */
static const double least_share = 0.005;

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
    variational_fit(&halves, TEST_ITERATIONS, 1e-3);
    bool split = halves.count == 2 && fmin(halves.components[0].mass, halves.components[1].mass) >
                                          least_share * (double)count;
    if (split) {
        double variance = halves.components[0].prior_variance;
        double *added = variational_add(mixture, variance);
        mixture->components[index].prior_variance = variance;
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
    /* Settling can undo a split, so the passes are counted. */
    for (size_t pass = 0; pass < task->max_clusters; pass++) {
        size_t before = mixture.count;
        for (size_t k = 0; k < before && mixture.count < task->max_clusters; k++)
            try_split(&mixture, k);
        if (mixture.count == before)
            break;
        variational_fit(&mixture, SETTLE_ITERATIONS, 1e-2);
    }
    variational_label(&mixture, labels);
    variational_free(&mixture);
}
