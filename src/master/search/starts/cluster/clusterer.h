/* The clustering stage: labels for weighted points. */
#pragma once

#include "master/search/numerics/gaussian.h"

struct cluster_task {
    struct weighted_points data; /* at least one, best first, with weights that sum to the count */
    size_t max_clusters;
    double dirichlet_prior;
};

/* Gives each point a label below `max_clusters`. Not every label need occur. */
typedef void clusterer(const struct cluster_task *task, struct rng *rng, size_t *labels);

clusterer cluster_by_vbem, cluster_by_corduneanu_bishop, cluster_by_splitting,
    cluster_by_nearest_better;
