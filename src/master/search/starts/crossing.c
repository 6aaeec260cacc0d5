/* The best point with one parameter taken from another optimum. Where parameters act separately,
 * as in loosely coupled parts of a machine, each optimum has some of them right, and a sample
 * gathers what a whole descent would have to find. It only samples: a gain becomes the best sample,
 * which has its own start. */
#include "common/base/linalg.h"
#include "master/search/core/domain.h"
#include "master/search/starts/start.h"

enum { LEAST_DONORS = 3, MOST_DONORS = 32, TRIES = 16 };
/* A round has this many samples for each parameter, and that many more after each gain. */
static const double first_samples = 1, samples_after_gain = 4;
/* The prior falls with each round, and a round that gains makes up for this many. */
static const double prior_per_ripples = 3, rounds_per_gain = 4;
/* Values closer than this are in one ripple. */
static const double least_difference = 0.01;

struct crossing {
    double left;           /* samples of this round */
    double rounds, gains;  /* the second counts the rounds that have gained */
    uint64_t gained, seen; /* this round has gained; the optima that there were at its start */
};

static double prior(const void *state, const struct start_context *context) {
    const struct crossing *crossing = state;
    const struct registry *registry = context->registry;
    if (registry->optima.count < LEAST_DONORS || registry->seen.noisy ||
        !component_on(context->core, COMPONENT_CROSSING) || context->core->history.best == NO_ROW)
        return 0;
    if (crossing->left > 0 && context->core->mode == MODE_SEARCH)
        return INFINITY;
    return registry->optima.count == crossing->seen || registry_lead_is_shared(registry)
               ? 0
               : prior_per_ripples * context->features->ripples *
                     (1 + rounds_per_gain * crossing->gains) / (1 + crossing->rounds);
}

static enum offer_kind offer_crossing(void *state, struct start_context *context,
                                      struct offer *offer) {
    struct crossing *crossing = state;
    struct search_core *core = context->core;
    size_t dim = core->problem.dim;
    const double *best = history_point(&core->history, core->history.best);
    struct row_match donors[MOST_DONORS];
    size_t count = registry_nearest(context->registry, row_query_near(best), MOST_DONORS, donors);
    if (crossing->left <= 0)
        *crossing = (struct crossing){first_samples * (double)dim, crossing->rounds + 1,
                                      crossing->gains, false, context->registry->optima.count};
    crossing->left--;
    for (int tries = 0; tries < TRIES && count; tries++) {
        size_t i = rng_below(&core->rng, dim);
        double value = history_point(&core->history, donors[rng_below(&core->rng, count)].row)[i];
        if (fabs(value - best[i]) < least_difference)
            continue;
        vector_copy(dim, offer->sample->point, best);
        offer->sample->point[i] = value;
        domain_repair(&core->problem, offer->sample->point);
        offer->sample->stage = STAGE_HOP;
        return OFFER_SAMPLE;
    }
    crossing->left = 0;
    return OFFER_NONE;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    struct crossing *crossing = state;
    const struct history *history = &context->core->history;
    if (!outcome->fresh || outcome->row != history->best ||
        !(history->rewards[outcome->row] >
          context->registry->seen.best + SLIGHT_GAIN * context->registry->seen.best_tolerance))
        return;
    crossing->left = samples_after_gain * (double)history->dim;
    crossing->gains += !crossing->gained;
    crossing->gained = true;
}

const struct start crossing_start = {.size = sizeof(struct crossing),
                                     .first_cost = 2,
                                     .prior = prior,
                                     .offer = offer_crossing,
                                     .take_sample = take_sample};
