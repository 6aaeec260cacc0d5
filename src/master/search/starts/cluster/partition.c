#include "master/search/starts/cluster/partition.h"

#include "common/base/memory.h"
#include "master/search/local/policy/regression.h"
#include "master/search/numerics/eigenmap.h"
#include "master/search/numerics/linalg.h"

enum {
    /* The eigenmap takes the cube of this in steps. */
    MOST_SAMPLES = 400,
    FEWEST_SAMPLES = 8,
    /* Osa and Sugiyama, arXiv 1711.10173. */
    NEIGHBOURS = 25,
    VECTORS = 8,
};

double *importance_weights(const struct pool *samples, double cut) {
    double *weights = pool_scores(samples), total = 0;
    for (size_t i = 0; i < samples->count; i++) {
        /* The best eighth stays in any case: at first, hardly a sample passes the cut. */
        bool dropped = cut > 0 && weights[i] < -cut && i >= FEWEST_SAMPLES + samples->count / 8;
        weights[i] =
            dropped ? -INFINITY : REWARD_SHARPNESS * weights[i] - samples->members[i].log_density;
    }
    weights_from_logs(samples->count, weights);
    for (size_t i = 0; i < samples->count; i++)
        total += weights[i];
    for (size_t i = 0; i < samples->count; i++)
        weights[i] *= (double)samples->count / total;
    return weights;
}

/* Keeps the heaviest samples in their order, and rescales their weights. */
static void keep_heaviest(struct pool *samples, double *weights, size_t limit) {
    double *sorted = memory_clone(weights, samples->count, sizeof *weights);
    values_quantile(samples->count, sorted, 0);
    double least = sorted[samples->count - limit], total = 0;
    size_t *indices = NEW(size_t, limit), kept = 0, ties = limit;
    for (size_t i = 0; i < samples->count; i++)
        ties -= weights[i] > least;
    for (size_t i = 0; i < samples->count; i++) {
        bool tie = weights[i] == least && least > 0 && ties > 0;
        ties -= tie;
        if (weights[i] > least || tie) {
            total += weights[kept] = weights[i];
            indices[kept++] = i;
        }
    }
    pool_select(samples, kept, indices);
    for (size_t i = 0; i < kept; i++)
        weights[i] *= (double)kept / total;
    free(indices);
    free(sorted);
}

static double *select_samples(struct pool *samples, const struct partition_plan *plan) {
    size_t count = samples->count;
    double limit = clamp(ceil(plan->share * (double)count), FEWEST_SAMPLES, MOST_SAMPLES);
    pool_keep_best(samples, count);
    double *weights = importance_weights(samples, plan->cut);
    if (!plan->weighted)
        vector_fill(count, weights, 1);
    keep_heaviest(samples, weights, (size_t)fmin(limit, (double)count));
    return weights;
}

static void label_samples(const struct weighted_points *data, const struct partition_plan *plan,
                          struct rng *rng, size_t *labels) {
    struct cluster_task task = {*data, plan->max_clusters, plan->dirichlet_prior};
    size_t neighbours = (size_t)clamp((double)data->count / 10, 2, NEIGHBOURS);
    double *coordinates = memory_new(data->count * VECTORS, sizeof(double));
    if (plan->embedded && data->count > 3 * VECTORS &&
        eigenmap_embed(data->count, data->dim, data->points, neighbours, VECTORS, coordinates)) {
        task.data.points = coordinates;
        task.data.dim = VECTORS;
    }
    if (plan->max_clusters > 1)
        plan->label(&task, rng, labels);
    free(coordinates);
}

/* For a cluster of one point: it reaches half way to the next. */
static double lone_variance(const struct pool *samples, size_t index) {
    double distance = 0;
    if (samples->count > 1)
        pool_nearest(samples, pool_point(samples, index), index, &distance);
    return distance > 0 ? distance * distance / 4 / (double)samples->dim : 0.01;
}

size_t partition_samples(struct pool *samples, const struct partition_plan *plan, struct rng *rng,
                         struct part **parts) {
    double *weights = select_samples(samples, plan), *own = NEW(double, samples->count);
    struct weighted_points data = {samples->count, samples->dim, samples->points, weights};
    size_t *labels = NEW(size_t, data.count), count = 0;
    label_samples(&data, plan, rng, labels);
    data.weights = own;
    *parts = NEW(struct part, plan->max_clusters);
    for (size_t label = 0; label < plan->max_clusters; label++) {
        struct part part = {0};
        for (size_t i = 0; i < data.count; i++) {
            part.mass += own[i] = labels[i] == label ? weights[i] : 0;
            part.head = own[i] > own[part.head] ? i : part.head;
        }
        if (part.mass > 0) {
            gaussian_init(&part.gaussian, data.dim);
            regression_fit(&part.gaussian, &data, lone_variance(samples, part.head));
            (*parts)[count++] = part;
        }
    }
    free(labels);
    free(own);
    free(weights);
    return count;
}
