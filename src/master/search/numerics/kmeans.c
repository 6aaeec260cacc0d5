#include "master/search/numerics/kmeans.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* Of Lloyd's iteration. It only starts a mixture, so it need not converge. */
enum { ROUNDS = 8 };

/* An index drawn in proportion to its weight; 0 if all are zero. */
static size_t draw_weighted(size_t count, const double *weights, struct rng *rng) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    double left = total * rng_uniform(rng);
    for (size_t i = 0; i < count; i++) {
        left -= weights[i];
        if (left < 0)
            return i;
    }
    return 0;
}

/* Gives the centre the points that are nearer to it than to any earlier one. */
static void claim(const struct weighted_points *data, const double *centre, size_t label,
                  double *gaps, size_t *labels) {
    for (size_t i = 0; i < data->count; i++) {
        double gap = vector_distance2(data->dim, data->points + i * data->dim, centre);
        if (label == 0 || gap < gaps[i]) {
            gaps[i] = gap;
            labels[i] = label;
        }
    }
}

void kmeans_label(const struct weighted_points *data, size_t clusters, struct rng *rng,
                  size_t *labels) {
    size_t count = data->count, dim = data->dim;
    double *gaps = NEW(double, 2 * count + clusters * (dim + 1)), *odds = gaps + count;
    double *masses = odds + count, *centres = masses + clusters;
    for (size_t k = 0; k < clusters; k++) {
        for (size_t i = 0; i < count; i++)
            odds[i] = data->weights[i] * (k ? gaps[i] : 1);
        claim(data, data->points + draw_weighted(count, odds, rng) * dim, k, gaps, labels);
    }
    for (int round = 0; round < ROUNDS; round++) {
        vector_fill(clusters * (dim + 1), masses, 0);
        for (size_t i = 0; i < count; i++)
            masses[labels[i]] += data->weights[i];
        for (size_t i = 0; i < count; i++)
            if (data->weights[i] > 0)
                vector_add(dim, centres + labels[i] * dim, data->weights[i] / masses[labels[i]],
                           data->points + i * dim);
        for (size_t k = 0; k < clusters; k++)
            if (k == 0 || masses[k] > 0)
                claim(data, centres + k * dim, k, gaps, labels);
    }
    free(gaps);
}
