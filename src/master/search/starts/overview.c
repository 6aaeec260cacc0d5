/* Under noise or jitter a model cannot see the slope of a soft direction from close by, and takes
 * it for flat. So a policy starts wide at the best optimum, with the shape that the model has
 * learnt, and sees that slope at a scale where the noise does not matter. */
#include "master/search/starts/revisits.h"

/* With fewer parameters a model has several samples for each entry of its Hessian. */
enum { LEAST_DIMENSION = 6 };
/* Other optima come first, until this share of the budget. */
static const double due_share = 0.25;
/* It starts this many times as wide as the model ended, within these spreads. Wider sees
 * softer directions, and takes longer. */
static const double widening = 30, least_spread = 0.01, most_spread = 0.1;

/* It goes on while the best optimum gains this many standard deviations of noise. */
static const double clear_gain = 2;

struct overviews {
    uint64_t begun, ended;
    double reward; /* of the best optimum when the last began */
};

static double prior(const void *state, const struct start_context *context) {
    const struct search_core *core = context->core;
    const struct registry *registry = context->registry;
    const struct overviews *overviews = state;
    if (overviews->begun > overviews->ended || core->problem.dim < LEAST_DIMENSION ||
        !isfinite(registry->seen.best) || start_is_fit(core) ||
        (core->mode == MODE_SEARCH && revisits_progress(core) < due_share))
        return 0;
    const struct basin *best = &registry->basins[registry->seen.leader];
    bool is_new =
        !overviews->begun || best->is.reward > overviews->reward + clear_gain * best->noise.reward;
    return is_new && !best->estimate.population && best->is.state == BASIN_CONVERGED &&
                   best->noise.reward > 0 && !best->noise.rounded
               ? revisits_prior(core, true)
               : 0;
}

static enum offer_kind offer_overview(void *state, struct start_context *context,
                                      struct offer *offer) {
    const struct search_core *core = context->core;
    size_t index = context->registry->seen.leader;
    const struct basin *best = &context->registry->basins[index];
    double spread = fmin(fmax(widening * best->estimate.spread, least_spread), most_spread);
    struct overviews *overviews = state;
    overviews->begun++;
    overviews->reward = best->is.reward;
    offer_descent(offer, core, best->row, spread * sqrt((double)core->problem.dim));
    /* Only a model can keep a margin from a noisy constraint. */
    if (!core->history.n_constraints)
        offer->solver = &cma_solver;
    offer->plan.thorough = true;
    offer->plan.like = index;
    offer->plan.eagerness = 0;
    offer->plan.patience = INFINITY;
    return OFFER_DESCENT;
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    (void)context;
    (void)descent;
    ((struct overviews *)state)->ended += own;
}

const struct start overview_start = {.size = sizeof(struct overviews),
                                     .first_cost = 2,
                                     .finishes = true,
                                     .prior = prior,
                                     .offer = offer_overview,
                                     .take_descent = take_descent};
