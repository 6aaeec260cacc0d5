/* Reward-weighted regression with the report's weights (section 4.5). */
#include "master/search/local/policy/cma.h"
#include "master/search/local/policy/policy.h"
#include "master/search/local/policy/regression.h"

#include <stdlib.h>

static size_t default_batch(size_t dim) {
    return 2 * cma_default_population(dim);
}

static bool update(void *state, const struct policy_plan *plan, const struct pool *batch,
                   struct gaussian *gaussian) {
    (void)state;
    double *weights = pool_scores(batch);
    for (size_t i = 0; i < batch->count; i++)
        weights[i] *= REWARD_SHARPNESS;
    weights_from_logs(batch->count, weights);
    struct weighted_points data = usable_points(batch, weights);
    regression_update(gaussian, &data, plan->rule == &diagonal_rwr_rule);
    free(weights);
    return true;
}

const struct policy_rule rwr_rule = {.default_batch = default_batch, .update = update};
const struct policy_rule diagonal_rwr_rule = {.default_batch = default_batch, .update = update};
