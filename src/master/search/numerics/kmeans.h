/* Weighted k-means with the k-means++ start. */
#pragma once

#include "master/search/numerics/gaussian.h"

/* Labels are below `clusters`. */
void kmeans_label(const struct weighted_points *data, size_t clusters, struct rng *rng,
                  size_t *labels);
/* An index drawn in proportion to its weight; 0 if all are zero. */
size_t draw_weighted(size_t count, const double *weights, struct rng *rng);
