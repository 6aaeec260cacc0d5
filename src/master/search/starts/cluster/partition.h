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
    double cut;    /* as for reward_weights */
    size_t max_clusters;
    double dirichlet_prior;
};

struct cluster {
    struct gaussian gaussian;
    double share; /* of the weight */
    size_t row;   /* its best sample */
};

/* Starts as zeros. A caller may lower the count, and the clusters beyond it stay valid. */
struct mixture {
    size_t count, made;
    struct cluster *clusters; /* the one with the best sample comes last */
};

/* Replaces the mixture. The samples must all have a reward, and be sorted best first. It leaves
 * those that it used. */
void partition_samples(struct pool *samples, const struct partition_plan *plan, struct rng *rng,
                       struct mixture *mixture);
void mixture_free(struct mixture *mixture);
void mixture_transfer(struct mixture *mixture, const struct history *history, struct codec *codec);
