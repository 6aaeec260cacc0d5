/* A policy from a random point, however poor it is: a rough basin can hide among poor samples. */
#include "master/search/core/domain.h"
#include "master/search/starts/start.h"

/* Blind starts pay only once the optima that good samples point to have been found, which takes
 * about this many evaluations for each parameter. */
static const double mature_age = 3000;
static const double least_prior = 0.02, prior_per_roughness = 12;
/* Radius and population are drawn between these and a quarter of them. */
static const double widest = 0.9, largest_growth = 5, least_share = 0.25;
static const double eagerness = 0.9, patience = 3;

static double prior(const void *state, const struct start_context *context) {
    (void)state;
    const struct search_core *core = context->core;
    if (!context->registry->optima.count || !component_on(core, COMPONENT_POLICY))
        return 0;
    double maturity = fmin(1, (double)core->spent / (mature_age * (double)core->problem.dim));
    return least_prior + prior_per_roughness * context->features->roughness * maturity;
}

static enum offer_kind offer_blind(void *state, struct start_context *context,
                                   struct offer *offer) {
    struct search_core *core = context->core;
    struct seed seed;
    if (!seed_queue_take_current(state, context->registry, &seed)) {
        domain_draw(&core->problem, &core->rng, offer->sample->point);
        offer->sample->stage = STAGE_EXPLORE;
        return OFFER_SAMPLE;
    }
    offer_descent(offer, core, seed.row,
                  widest * start_radius(core, INFINITY) * start_draw_share(core, least_share));
    offer_use_policy(offer, core, largest_growth * start_draw_share(core, least_share));
    offer->plan.eagerness = eagerness;
    offer->plan.patience = patience;
    return OFFER_DESCENT;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    if (outcome->fresh && row_succeeded(&context->core->history, outcome->row))
        seed_queue_insert(state, (struct seed){.row = outcome->row, .basin = NO_BASIN});
}

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    seed_queue_transfer(state, context->registry, false, codec);
}

static void release(void *state) {
    seed_queue_free(state);
}

const struct start blind_start = {.size = sizeof(struct seed_queue),
                                  .first_cost = 50,
                                  .prior = prior,
                                  .offer = offer_blind,
                                  .take_sample = take_sample,
                                  .transfer = transfer,
                                  .release = release};
