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

/* The steps of nearest-better clustering. */
struct better_edge {
    size_t parent; /* the nearest earlier point; the first point is its own parent */
    double length; /* infinite for the first point */
};

/* The points are sorted best first. */
void nearest_better_edges(size_t count, size_t dim, const double *points,
                          struct better_edge *edges);
/* The length past which an edge is cut: twice the mean. */
double nearest_better_cut(size_t count, const struct better_edge *edges);
