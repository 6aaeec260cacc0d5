/* Weighted k-means with the k-means++ start (Arthur and Vassilvitskii 2007): each centre is drawn
 * in proportion to weight times the squared distance from the earlier ones. */
#pragma once

#include "master/search/numerics/gaussian.h"

/* Labels are below `clusters`. */
void kmeans_label(const struct weighted_points *data, size_t clusters, struct rng *rng,
                  size_t *labels);
