/* Weighted k-means with the k-means++ start. */
#pragma once

#include "master/search/numerics/gaussian.h"

/* Labels are below `clusters`. */
void kmeans_label(const struct weighted_points *data, size_t clusters, struct rng *rng,
                  size_t *labels);
