/* A policy around the best of a group of optima, or around a point where a model got stuck. */
#include "master/search/starts/start.h"

static const double least_prior = 0.05, prior_per_roughness = 2.4, prior_per_ripples = 2;
static const double rank_weight = 0.1, gap_weight = 0.37, tries_weight = 3;
/* The searches that a basin starts with. A policy has most to add where a model got stuck, and
 * least where a model converged or the optimum shares the lead. */
static const double rough_searches = 0.2, policy_searches = 0.55, model_searches = 0.8,
                    leader_searches = 2;
/* The radius is drawn from below this share of the isolation. A converged ripple's better
 * neighbours may be close by, so its radii reach lower. */
static const double radius_share = 0.8, stretch = 1.1, least_rough_share = 0.2,
                    least_ripple_share = 0.07;
/* The population grows with each search of one basin, and varies more as the run goes on. */
static const double first_growth = 1.4, growth_per_search = 1.5, variety_power = 0.25;
static const double most_eagerness = 0.9, least_eagerness = 0.3;

struct funnels {
    struct seed_queue queue;
    double runs;
};

static struct seed_weights weights_for(const struct search_core *core) {
    double isolation = seed_isolation_weight(core->problem.dim);
    return (struct seed_weights){isolation, rank_weight, gap_weight, tries_weight * isolation};
}

static void queue_basin(struct funnels *funnels, struct start_context *context, size_t index,
                        double searches) {
    const struct basin *basin = &context->registry->basins[index];
    registry_count_policy_searches(context->registry, index, searches);
    seed_queue_push(&funnels->queue, context->registry, weights_for(context->core),
                    (struct seed){basin->row, index, .tries = basin->is.policy_searches});
}

static double prior(const void *state, const struct start_context *context) {
    const struct funnels *funnels = state;
    if (!funnels->queue.count || !component_on(context->core, COMPONENT_POLICY))
        return 0;
    return least_prior + prior_per_roughness * context->features->roughness +
           prior_per_ripples * context->features->ripples;
}

static enum offer_kind offer_funnel(void *state, struct start_context *context,
                                    struct offer *offer) {
    struct funnels *funnels = state;
    struct search_core *core = context->core;
    struct seed seed;
    if (!seed_queue_pop(&funnels->queue, context->registry, weights_for(core), &seed))
        return OFFER_NONE;
    int32_t basin_state = context->registry->basins[seed.basin].is.state;
    if (seed.tries < leader_searches && basin_state == BASIN_CONVERGED &&
        registry_shares_the_lead(context->registry, seed.basin)) {
        queue_basin(funnels, context, seed.basin, leader_searches);
        return OFFER_NONE;
    }
    double share =
        start_draw_share(core, basin_state == BASIN_ROUGH ? least_rough_share : least_ripple_share);
    offer_descent(offer, core, seed.row,
                  stretch * start_radius(core, radius_share * seed.isolation) * share);
    offer_use_policy(offer, core,
                     first_growth * pow(growth_per_search, seed.tries) *
                         pow(start_draw_share(core, ++funnels->runs), variety_power));
    offer->plan.eagerness = most_eagerness * start_draw_share(core, least_eagerness);
    queue_basin(funnels, context, seed.basin, seed.tries + 1);
    return OFFER_DESCENT;
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    (void)own;
    if (start_is_new_basin(context, descent))
        queue_basin(state, context, descent->basin,
                    descent->ending == BASIN_ROUGH ? rough_searches
                    : descent->now.averaged        ? policy_searches
                                                   : model_searches);
}

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct funnels *funnels = state;
    seed_queue_transfer(&funnels->queue, context->registry, true, codec);
    CODEC_VALUE(codec, funnels->runs);
}

static void release(void *state) {
    seed_queue_free(&((struct funnels *)state)->queue);
}

const struct start funnel_start = {.size = sizeof(struct funnels),
                                   .first_cost = 50,
                                   .prior = prior,
                                   .offer = offer_funnel,
                                   .take_descent = take_descent,
                                   .transfer = transfer,
                                   .release = release};
