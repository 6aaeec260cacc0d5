/* The policy stage of the report's methods: a Gaussian that learns from its own draws, by the rule
 * that the options name. */
#pragma once

#include "master/search/core/pool.h"
#include "master/search/local/policy/cma.h"
#include "master/search/numerics/gaussian.h"

struct policy {
    const struct search_options *options;
    size_t batch; /* draws between updates: the report's SampleNum */
    struct gaussian gaussian;
    struct cma cma;                    /* only for CMA-ES */
    struct individual best, threshold; /* only for FACE: the last update's first and last elite */
};

void policy_init(struct policy *policy, const struct search_options *options, size_t dim,
                 const double *mean, const double *covariance);
void policy_free(struct policy *policy);
/* The draws are sorted best first, and the first has a reward. False asks for more of them. */
bool policy_update(struct policy *policy, const struct pool *draws);
/* Loads into a policy that policy_init made with the same options and dim. */
void policy_transfer(struct policy *policy, const struct history *history, struct codec *codec);
