/* Seeds placed by the known optima. Most are differential evolution's move, x = a + (b - c), on
 * optima: the difference of two is a step of the right length and direction for this landscape.
 * The others are random steps. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/starts/start.h"

/* Tries cost no simulation, and most differences lead to a known optimum once many are known. */
enum { MOST_KIN = 64, TRIES = 40, ENOUGH_KIN = 4 };

struct hop_settings {
    double cost_share; /* of a descent's evaluations that go to new hops; more picks better ones */
    double kin_prior;  /* added once there are enough optima to show a pattern */
};
static const struct hop_settings for_objective = {0.4, 0.3}, for_fit = {0.2, 1};
static const double least_prior = 0.07, prior_per_ripples = 1.2;
static const struct seed_weights origin_weights = {1, 0.1, 1.1, 3},
                                 landing_weights = {1, 0.3, 1, 0};
/* Random steps find optima that fit no pattern, but mostly fall back. They also stand in where no
 * difference leads anywhere new. */
static const double random_share = 0.05;
/* Kin are this many nearest optima for each parameter. Half of the time they must also be about as
 * good as the origin: by this share of its gap. */
static const double kin_for_each_parameter = 4.5, kin_gap_share = 0.1;
/* A move that ends within this share of its length of a known optimum has found nothing, and one
 * that ends farther outside the box is no use. */
static const double miss_share = 0.1;
/* Random steps are between these shares of half the origin's isolation. */
static const double shortest_step = 0.05, longest_useful = 0.7;
/* A first radius's share of the distance to the nearest optimum. It shrinks with this power of the
 * gap, as a hop that is nearly as good as the best has landed close to an optimum. */
static const double radius_share = 0.3, gap_power = 0.25, least_gap = 0.001;
/* Neighbouring basins tend to be of one kind, so this share of hops near a policy's optimum use
 * a narrow policy too, once the share of rough descents has reached the second number. */
static const double policy_share = 0.8, rough_enough = 0.2, policy_radius = 0.5,
                    least_policy_share = 0.3;

struct hops {
    struct seed_queue origins, landings;
    double *widths; /* by basin: hops shorter than this tend to stay in it */
    size_t n_widths, widths_capacity;
    double debt; /* hops owed before the next descent starts */
};

static const struct hop_settings *settings_for(const struct search_core *core) {
    return start_is_fit(core) ? &for_fit : &for_objective;
}

static double *width_of(struct hops *hops, size_t basin) {
    RESERVE(hops->widths, hops->widths_capacity, basin + 1);
    while (hops->n_widths <= basin)
        hops->widths[hops->n_widths++] = 0;
    return &hops->widths[basin];
}

/* False if each try lands on a known optimum or outside the box. */
static bool hop_by_difference(const struct registry *registry, const struct basin *basin,
                              double *point) {
    const struct history *history = &registry->core->history;
    struct rng *rng = &registry->core->rng;
    struct reward_scale scale = registry_scale(registry);
    const double *origin = history_point(history, basin->row);
    struct row_query query = row_query_near(origin);
    if (rng_bits(rng) % 2)
        query.least_reward = fmin(basin->is.reward, scale.wanted - registry->seen.best_tolerance) -
                             kin_gap_share * fabs(scale.best - basin->is.reward);
    struct row_match kin[MOST_KIN], known;
    size_t count = registry_nearest(
        registry, query, (size_t)fmin(MOST_KIN, kin_for_each_parameter * (double)history->dim + 2),
        kin);
    for (int tries = 0; count > 1 && tries < TRIES; tries++) {
        const double *head = history_point(history, kin[rng_below(rng, count)].row);
        const double *tail = history_point(history, kin[rng_below(rng, count)].row);
        double length2 = vector_distance2(history->dim, head, tail), outside2 = 0;
        for (size_t i = 0; i < history->dim; i++) {
            point[i] = origin[i] + head[i] - tail[i];
            outside2 += pow(point[i] - clamp(point[i], 0, 1), 2);
        }
        if (outside2 < miss_share * miss_share * length2 &&
            registry_nearest(registry, row_query_near(point), 1, &known) &&
            known.distance2 > miss_share * miss_share * fmin(length2, kin[1].distance2))
            return true;
    }
    return false;
}

static bool hop_at_random(struct search_core *core, const struct seed *origin, double width,
                          double *point) {
    size_t dim = core->problem.dim;
    double longest = start_radius(core, origin->isolation / 2);
    double shortest = fmax(shortest_step, width / longest);
    if (!(shortest < longest_useful))
        return false;
    double spread = longest * start_draw_share(core, shortest) / sqrt((double)dim);
    rng_normals(&core->rng, dim, point);
    for (size_t i = 0; i < dim; i++)
        point[i] = history_point(&core->history, origin->row)[i] + spread * point[i];
    return true;
}

static double prior(const void *state, const struct start_context *context) {
    size_t known = ((const struct hops *)state)->origins.count;
    if (known < 2 || !component_on(context->core, COMPONENT_HOPS))
        return 0;
    return least_prior + (known >= ENOUGH_KIN ? settings_for(context->core)->kin_prior : 0) +
           prior_per_ripples * context->features->ripples;
}

static bool offer_landing(struct hops *hops, struct start_context *context, struct offer *offer) {
    struct search_core *core = context->core;
    const struct registry *registry = context->registry;
    struct seed seed;
    struct row_match nearest;
    if (!seed_queue_pop(&hops->landings, registry, landing_weights, &seed) ||
        !registry_nearest(registry, row_query_near(history_point(&core->history, seed.row)), 1,
                          &nearest))
        return false;
    struct reward_scale scale = registry_scale(registry);
    double gap = clamp((scale.best - core->history.rewards[seed.row]) / scale.span, least_gap, 1);
    offer_descent(offer, core, seed.row,
                  start_radius(core, radius_share * sqrt(nearest.distance2) + 1e-9) *
                      pow(gap, gap_power));
    if (registry->basins[nearest.label].estimate.population &&
        component_on(core, COMPONENT_POLICY) &&
        rng_uniform(&core->rng) <
            policy_share * fmin(1, context->features->roughness / rough_enough)) {
        offer_use_policy(offer, core, 1);
        offer->plan.radius *= policy_radius * start_draw_share(core, least_policy_share);
    }
    return true;
}

static enum offer_kind offer_hop(void *state, struct start_context *context, struct offer *offer) {
    struct hops *hops = state;
    struct search_core *core = context->core;
    struct registry *registry = context->registry;
    if (hops->debt <= 0 && offer_landing(hops, context, offer)) {
        hops->debt = 1;
        return OFFER_DESCENT;
    }
    struct seed origin;
    double *point = offer->sample->point;
    if (!seed_queue_pop(&hops->origins, registry, origin_weights, &origin))
        return OFFER_NONE;
    origin.tries++;
    seed_queue_push(&hops->origins, registry, origin_weights, origin);
    if (!(rng_uniform(&core->rng) > random_share &&
          hop_by_difference(registry, &registry->basins[origin.basin], point)) &&
        !hop_at_random(core, &origin, *width_of(hops, origin.basin), point))
        return OFFER_NONE;
    domain_repair(&core->problem, point);
    offer->sample->stage = STAGE_HOP;
    offer->sample->cluster = (int32_t)origin.basin;
    hops->debt--;
    return OFFER_SAMPLE;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    if (outcome->fresh)
        seed_queue_push(&((struct hops *)state)->landings, context->registry, landing_weights,
                        (struct seed){.row = outcome->row, .basin = NO_BASIN});
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    struct hops *hops = state;
    const struct basin *basins = context->registry->basins;
    if (own)
        hops->debt +=
            settings_for(context->core)->cost_share * ((double)descent->now.evaluations + 2);
    if (own && descent->basin == NO_BASIN) {
        /* It fell back at once. One long hop that does so may be chance, so the width creeps up. */
        double *width = width_of(hops, descent->valley.basin);
        double length = history_distance(&context->core->history, basins[descent->valley.basin].row,
                                         descent->plan.start);
        *width = fmax(*width, fmin(length, 3 * *width + length / 4));
    }
    if (start_is_new_basin(context, descent))
        seed_queue_push(&hops->origins, context->registry, origin_weights,
                        (struct seed){.row = basins[descent->basin].row, .basin = descent->basin});
}

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct hops *hops = state;
    seed_queue_transfer(&hops->origins, context->registry, true, codec);
    seed_queue_transfer(&hops->landings, context->registry, false, codec);
    CODEC_ARRAY(codec, hops->widths, hops->n_widths, hops->widths_capacity);
    CODEC_VALUE(codec, hops->debt);
}

static void release(void *state) {
    struct hops *hops = state;
    seed_queue_free(&hops->origins);
    seed_queue_free(&hops->landings);
    free(hops->widths);
}

const struct start hop_start = {.size = sizeof(struct hops),
                                .first_cost = 2,
                                .prior = prior,
                                .offer = offer_hop,
                                .take_sample = take_sample,
                                .take_descent = take_descent,
                                .transfer = transfer,
                                .release = release};
