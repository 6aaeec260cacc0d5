/* Solves the best optimum far below the default tolerance. That is a share of the objective, which
 * an offset makes coarse, and a budget that is to be spent anyway can buy the last digits. It also
 * shows up a soft direction among stiff ones, whose slope a model takes for a negligible one. */
#include "master/search/core/domain.h"
#include "master/search/starts/start.h"

/* Other optima come first, until the run is this many times as long as when the best was found, or
 * has used this share of its budget. */
static const double delay = 6, budget_share = 0.06;
static const double due_prior = 3;
/* A descent has seen the curvature in every direction after this many samples for each coefficient
 * of a quadratic. A run that may stop early then takes its word. */
static const double samples_for_each = 2;

static bool is_due(const struct search_core *core, const struct basin *best) {
    double dim = (double)core->problem.dim;
    if (core->problem.stop &&
        (best->estimate.population ||
         (double)best->is.evaluations > samples_for_each * (dim + 1) * (dim + 2) / 2))
        return false;
    return core->mode != MODE_SEARCH ||
           (double)core->spent >=
               fmin(delay * (double)best->row, budget_share * (double)core->problem.budget);
}

/* The state is whether its descent is under way. */
static double prior(const void *state, const struct start_context *context) {
    const struct search_core *core = context->core;
    const struct registry *registry = context->registry;
    if (*(const uint64_t *)state)
        return 0;
    if (core->problem.options.tolerance > 0 || core->history.n_constraints ||
        registry->seen.noisy || core->sure_best == 0 || isfinite(domain_size(&core->problem)))
        return 0;
    const struct basin *best = &registry->basins[registry->seen.leader];
    return is_due(core, best) && best->is.state == BASIN_CONVERGED && best->noise.reward == 0 &&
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
                                   .finishes = true,
                                   .prior = prior,
                                   .offer = offer_digits,
                                   .take_descent = take_descent};
