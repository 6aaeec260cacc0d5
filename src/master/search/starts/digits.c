/* The default tolerance is a share of the objective, which an offset makes coarse. Where a solver
 * has met no floor, a budget that is to be spent anyway buys the best optimum's last digits. */
#include "master/search/core/domain.h"
#include "master/search/starts/start.h"

/* Other optima come first, until the run is this many times as long as when the best was found, or
 * has used this share of its budget. */
static const double delay = 6, budget_share = 0.06;
static const double due_prior = 3;

/* The state is whether its descent is under way. */
static double prior(const void *state, const struct start_context *context) {
    const struct search_core *core = context->core;
    const struct registry *registry = context->registry;
    if (*(const uint64_t *)state)
        return 0;
    if (core->problem.options.tolerance > 0 || core->problem.stop || core->history.n_constraints ||
        registry->seen.noisy || core->sure_best == 0 || isfinite(domain_size(&core->problem)))
        return 0;
    const struct basin *best = &registry->basins[registry->seen.leader];
    bool due = (double)core->spent >=
               fmin(delay * (double)best->row, budget_share * (double)core->problem.budget);
    return due && best->is.state == BASIN_CONVERGED && best->noise.reward == 0 &&
                   !best->estimate.on_rim &&
                   best->is.reward > registry->seen.refined + best->estimate.tolerance
               ? due_prior
               : 0;
}

static enum offer_kind offer_digits(void *state, struct start_context *context,
                                    struct offer *offer) {
    size_t index = context->registry->seen.leader;
    const struct basin *best = &context->registry->basins[index];
    *(uint64_t *)state = true;
    offer_check_of(offer, context, index, CHECK_DIGITS,
                   best->estimate.spread * sqrt((double)context->core->problem.dim));
    return OFFER_DESCENT;
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    (void)context;
    (void)descent;
    *(uint64_t *)state &= !own;
}

const struct start digits_start = {.size = sizeof(uint64_t),
                                   .first_cost = 2,
                                   .prior = prior,
                                   .offer = offer_digits,
                                   .take_descent = take_descent};
