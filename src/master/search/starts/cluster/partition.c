#include "master/search/starts/cluster/partition.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/local/policy/regression.h"
#include "master/search/numerics/eigenmap.h"

enum {
    /* The eigenmap takes the cube of this in steps. */
    MOST_SAMPLES = 400,
    FEWEST_SAMPLES = 8, /* however small the share, or there would be no shape to fit */
    /* Osa and Sugiyama, arXiv 1711.10173. */
    NEIGHBOURS = 25,
    VECTORS = 8,
    /* Fewer samples have fewer neighbours each, or the clusters would join; and no eigenmap. */
    SAMPLES_PER_NEIGHBOUR = 10,
    FEWEST_EMBEDDED = 3 * VECTORS + 1,
};

/* The variance of a cluster whose one point has no neighbour. */
static const double default_variance = 0.01;

/* Keeps the heaviest samples in their order, and rescales their weights. */
static void keep_heaviest(struct pool *samples, double *weights, size_t limit) {
    double *sorted = memory_clone(weights, samples->count, sizeof *weights);
    values_sort(samples->count, sorted);
    double least = sorted[samples->count - limit], total = 0;
    size_t kept = 0, ties = limit;
    for (size_t i = 0; i < samples->count; i++)
        ties -= weights[i] > least;
    for (size_t i = 0; i < samples->count; i++) {
        bool tie = weights[i] == least && least > 0 && ties > 0;
        ties -= tie;
        if (weights[i] > least || tie) {
            total += weights[kept] = weights[i];
            pool_set(samples, kept++, pool_point(samples, i), samples->individuals[i]);
        }
    }
    samples->count = kept;
    for (size_t i = 0; i < kept; i++)
        weights[i] *= (double)kept / total;
    free(sorted);
}

static double *select_samples(struct pool *samples, const struct partition_plan *plan) {
    size_t count = samples->count;
    double limit = clamp(ceil(plan->share * (double)count), FEWEST_SAMPLES, MOST_SAMPLES);
    double *weights = reward_weights(samples, plan->cut);
    if (!plan->weighted)
        vector_fill(count, weights, 1);
    keep_heaviest(samples, weights, (size_t)fmin(limit, (double)count));
    return weights;
}

static void label_samples(const struct weighted_points *data, const struct partition_plan *plan,
                          struct rng *rng, size_t *labels) {
    struct cluster_task task = {*data, plan->max_clusters, plan->dirichlet_prior};
    size_t neighbours = (size_t)clamp((double)data->count / SAMPLES_PER_NEIGHBOUR, 2, NEIGHBOURS);
    double *coordinates = memory_new(data->count * VECTORS, sizeof(double));
    if (plan->embedded && data->count >= FEWEST_EMBEDDED &&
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
    double distance;
    pool_nearest(samples, pool_point(samples, index), index, &distance);
    return isnormal(distance) ? distance * distance / 4 / (double)samples->dim : default_variance;
}

static struct cluster *add_cluster(struct mixture *mixture, size_t dim) {
    mixture->clusters = memory_resize(mixture->clusters, mixture->made + 1, sizeof(struct cluster));
    struct cluster *cluster = &mixture->clusters[mixture->made++];
    *cluster = (struct cluster){0};
    gaussian_init(&cluster->gaussian, dim);
    return cluster;
}

void partition_samples(struct pool *samples, const struct partition_plan *plan, struct rng *rng,
                       struct mixture *mixture) {
    double *weights = select_samples(samples, plan), *own = NEW(double, samples->count);
    struct weighted_points data = {samples->count, samples->dim, samples->points, weights};
    size_t *labels = NEW(size_t, data.count), *heads = NEW(size_t, plan->max_clusters);
    label_samples(&data, plan, rng, labels);
    for (size_t i = data.count; i-- > 0;)
        heads[labels[i]] = i;
    data.weights = own;
    mixture_free(mixture);
    for (size_t head = data.count; head-- > 0;) {
        if (heads[labels[head]] != head)
            continue;
        struct cluster *cluster = add_cluster(mixture, data.dim);
        for (size_t i = 0; i < data.count; i++) {
            own[i] = labels[i] == labels[head] ? weights[i] : 0;
            cluster->share += own[i] / (double)data.count;
        }
        cluster->row = samples->individuals[head].row;
        regression_fit(&cluster->gaussian, &data, lone_variance(samples, head));
        mixture->count++;
    }
    free(heads);
    free(labels);
    free(own);
    free(weights);
}

void mixture_free(struct mixture *mixture) {
    for (size_t k = 0; k < mixture->made; k++)
        gaussian_free(&mixture->clusters[k].gaussian);
    free(mixture->clusters);
    *mixture = (struct mixture){0};
}

void mixture_transfer(struct mixture *mixture, const struct history *history, struct codec *codec) {
    codec_length(codec, &mixture->count, history->dim * history->dim * sizeof(double));
    for (size_t k = 0; k < mixture->count; k++) {
        struct cluster *cluster =
            codec->loading ? add_cluster(mixture, history->dim) : &mixture->clusters[k];
        gaussian_transfer(&cluster->gaussian, codec);
        CODEC_VALUE(codec, cluster->share);
        codec_index(codec, &cluster->row, history->count);
    }
}
