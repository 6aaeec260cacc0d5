/* The policy stage: how one cluster's Gaussian learns from a batch of its own draws. */
#pragma once

#include "master/search/core/pool.h"
#include "master/search/numerics/gaussian.h"

#include <float.h>

struct policy_plan {
    const struct policy_rule *rule;
    size_t batch; /* the report's SampleNum */
    double elite; /* the share of a batch that the cross-entropy rules keep */
    bool redraw;  /* a draw outside the cube is drawn again, instead of getting no reward */
};

/* Only `default_batch` and `update` are needed by a rule without state. */
struct policy_rule {
    size_t (*default_batch)(size_t dim);
    void *(*create)(const struct gaussian *start);
    void (*destroy)(void *state);
    /* The batch is sorted best first, and its first member has a finite violation. False asks for
     * more samples first. */
    bool (*update)(void *state, const struct policy_plan *plan, const struct pool *batch,
                   struct gaussian *gaussian);
    void (*transfer)(void *state, struct codec *codec, const struct history *history);
};

/* The members of a sorted batch that a regression can use: the feasible ones, if there are any. */
static inline struct weighted_points usable_points(const struct pool *batch,
                                                   const double *weights) {
    double most = batch->members[0].violation > 0 ? DBL_MAX : 0;
    size_t count = batch->count;
    while (batch->members[count - 1].violation > most)
        count--;
    return (struct weighted_points){count, batch->dim, batch->points, weights};
}

extern const struct policy_rule rwr_rule, diagonal_rwr_rule, cross_entropy_rule,
    adaptive_cross_entropy_rule, cma_es_rule;
