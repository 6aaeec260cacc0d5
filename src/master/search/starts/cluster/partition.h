/* From samples to first policies: importance weights, a bounded subset, the eigenmap, labels and
 * one Gaussian for each cluster (lines 4, 5 and 8 of the report's Algorithm 5). */
#pragma once

#include "master/search/core/pool.h"
#include "master/search/starts/cluster/clusterer.h"

struct partition_plan {
    clusterer *label;
    bool weighted; /* by importance */
    bool embedded; /* labels come from the eigenmap */
    double share;  /* of the samples that is kept: the heaviest, or without weights the best */
    double cut;    /* if not 0, drops those more than this share of the range below the best */
    size_t max_clusters;
    double dirichlet_prior;
};

struct part {
    struct gaussian gaussian;
    double mass;
    size_t head; /* its heaviest sample, or without weights its best */
};

/* exp(c (R - Rmax) / (Rmax - Rmin)) / q(x), scaled to sum to the count. With a cut (see the plan),
 * the samples must be sorted best first. The caller frees the weights. */
double *importance_weights(const struct pool *samples, double cut);

/* The samples must all be scored. It leaves those that it used, best first. The caller frees the
 * parts and their Gaussians. */
size_t partition_samples(struct pool *samples, const struct partition_plan *plan, struct rng *rng,
                         struct part **parts);
