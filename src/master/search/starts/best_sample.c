/* A probe or a lone sample can beat every optimum. The state is the last such row, plus one. */
#include "master/search/starts/revisits.h"

/* The first spread around a best sample that no descent has gone on from. */
static const double best_sample_spread = 0.02;

static double prior_of_best_sample(const void *state, const struct start_context *context) {
    const struct registry *registry = context->registry;
    const struct history *history = &context->core->history;
    size_t best = history->best;
    if (registry->seen.noisy || !registry->optima.count || best + 1 == *(const uint64_t *)state ||
        !(history->rewards[best] > registry->seen.best + registry->seen.best_tolerance))
        return 0;
    for (size_t i = 0; i < context->descents->count; i++)
        if (context->descents->all[i] && descent_holds(context->descents->all[i], best))
            return 0;
    return revisits_prior(context->core, true);
}

static enum offer_kind offer_best_sample(void *state, struct start_context *context,
                                         struct offer *offer) {
    const struct search_core *core = context->core;
    *(uint64_t *)state = core->history.best + 1;
    offer_descent(offer, core, core->history.best,
                  best_sample_spread * sqrt((double)core->problem.dim));
    return OFFER_DESCENT;
}

const struct start best_sample_start = {.size = sizeof(uint64_t),
                                        .first_cost = 2,
                                        .finishes = true,
                                        .prior = prior_of_best_sample,
                                        .offer = offer_best_sample};
