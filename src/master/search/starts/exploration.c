/* Three kinds of start from the best cluster of exploration samples. A quick one is dropped at the
 * first sign that its basin is known, a patient one is followed well down before any test, and a
 * wide one is a broad policy with a growing population. */
#include "master/search/starts/exploration.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/descent/features.h"
#include "master/search/local/policy/cma.h"
#include "master/search/starts/start_probes.h"

enum { MOST_FOREIGN = 2000 };

/* More exploration picks better seeds, and delays them. */
struct exploration_settings {
    double first_samples; /* for each parameter and one more */
    double cost_share;    /* of a descent's evaluations that go to new samples, in two dimensions */
    double radius_share;  /* a first radius's share of its seed's isolation */
    double stretch;       /* widens that radius, beyond the usual limit too */
    double quick_prior;   /* in two dimensions; testing a start is unreliable in many */
    double first_stretch; /* the same for the first descent */
};
static const struct exploration_settings for_objective = {2, 0.1, 0.27, 1.1, 0.3, 1.25};
static const struct exploration_settings for_fit = {0.7, 0.03, 0.5, 1.8, 0.1, 1.35};
static const double first_budget_share = 0.2, samples_for_each_seed = 1;
static const double cost_share_power = 0.7, longest_cost = 50, quick_power = 1.5;
static const double rank_weight = 0.5, gap_weight = 0.33;
/* The least and the largest eagerness of patient descents, and the least of wide ones. */
static const double least_eagerness = 0.006, most_eagerness = 0.9, least_wide_eagerness = 0.3;
/* Roughness moves the prior from patient starts to wide ones. */
static const double patient_per_roughness = 0.3;
static const double wide_prior = 0.1, wide_per_roughness = 1.3, wide_per_ripples = 0.5;
static const double first_growth = 0.8, growth_power = 0.55, wide_stretch = 1.15, least_width = 0.3;
/* With many basins, a policy that spans the box has this spread and this many times the prior,
 * until this many in a row have found nothing better. */
static const double spanning_spread = 0.2, funnel_boost = 20, spanning_losses = 3;
/* Candidates for each sample, over the dimension: in many, the emptiest places are the corners. */
static const double candidates_in_one_dimension = 20;
/* With failures there are at least this many, and each failed neighbour counts against one. */
static const double least_candidates = 4, failed_neighbour = 0.6;

static const struct exploration_settings *settings_for(const struct search_core *core) {
    return start_is_fit(core) ? &for_fit : &for_objective;
}

static struct seed_weights weights_for(const struct search_core *core) {
    return (struct seed_weights){seed_isolation_weight(core->problem.dim), rank_weight, gap_weight,
                                 0};
}

void exploration_init(struct start_context *context) {
    const struct search_problem *problem = &context->core->problem;
    context->seeds.now.debt =
        fmin(settings_for(context->core)->first_samples * ((double)problem->dim + 1),
             1 + first_budget_share * (double)problem->budget);
}

void exploration_free(struct start_context *context) {
    seed_queue_free(&context->seeds.queue);
    free(context->seeds.foreign);
}

void exploration_transfer(struct start_context *context, struct codec *codec) {
    struct exploration_seeds *seeds = &context->seeds;
    seed_queue_transfer(&seeds->queue, context->registry, false, codec);
    CODEC_ARRAY(codec, seeds->foreign, seeds->n_foreign, seeds->foreign_capacity);
    for (size_t i = 0; i < seeds->n_foreign; i++)
        codec_require(codec, seeds->foreign[i] < context->core->history.count);
    CODEC_VALUE(codec, seeds->now);
}

/* How much a sample here would add: its distance from the others, less where those failed. */
static double emptiness(const struct registry *registry, const double *point) {
    struct row_match matches[3] = {{.distance2 = 1}};
    size_t count = row_tree_nearest(&registry->landmarks, row_query_near(point),
                                    registry->seen.failing ? LENGTH(matches) : 1, matches);
    size_t dim = registry->core->problem.dim;
    double distance = sqrt(matches[0].distance2), merit = distance;
    /* The faces of the box are far from everything, so they count as neighbours too. */
    for (size_t i = 0; i < dim; i++)
        merit = fmin(merit, 3 * (double)dim * fmin(point[i], 1 - point[i]) + distance / 2);
    for (size_t i = 0; i < count; i++)
        merit *= row_succeeded(&registry->core->history, matches[i].row) ? 1 : failed_neighbour;
    return merit;
}

/* The emptiest of a few random points. */
static void draw_sample(struct start_context *context, struct candidate *sample) {
    struct search_core *core = context->core;
    size_t dim = core->problem.dim;
    uint64_t index = context->seeds.now.drawn++;
    sample->stage = STAGE_EXPLORE;
    /* The middle comes first. A line's only other landmarks are its ends. */
    if (index < (dim == 1 ? 3 : 1)) {
        vector_fill(dim, sample->point, index ? (double)index - 1 : 0.5);
        domain_repair(&core->problem, sample->point);
        return;
    }
    int candidates = (int)fmax(context->registry->seen.failing ? least_candidates : 1,
                               candidates_in_one_dimension / (double)dim);
    double *point = NEW(double, dim), most = -1;
    for (int k = 0; k < candidates; k++) {
        bool allowed = domain_draw(&core->problem, &core->rng, point);
        double merit = allowed && candidates > 1 ? emptiness(context->registry, point) : 0;
        if (merit > most) {
            most = merit;
            vector_copy(dim, sample->point, point);
        }
    }
    free(point);
}

static void add_seed(struct start_context *context, size_t row) {
    seed_queue_push(&context->seeds.queue, context->registry, weights_for(context->core),
                    (struct seed){.row = row, .basin = NO_BASIN});
}

static void take_foreign(void *state, struct start_context *context,
                         const struct outcome *outcome) {
    (void)state;
    struct exploration_seeds *seeds = &context->seeds;
    if (outcome->row == NO_ROW)
        return;
    RESERVE(seeds->foreign, seeds->foreign_capacity, seeds->n_foreign + 1);
    seeds->foreign[seeds->n_foreign++] = outcome->row;
}

/* Of a long list it keeps the best of each stretch, so every part of an earlier run is there. */
static void admit_foreign(struct start_context *context) {
    const struct history *history = &context->core->history;
    size_t *rows = context->seeds.foreign, count = context->seeds.n_foreign;
    size_t stride = count / MOST_FOREIGN + 1, kept = 0;
    for (size_t first = 0; first < count; first += stride) {
        size_t best = rows[first];
        for (size_t i = first; i < first + stride && i < count; i++)
            best = history_better(history, rows[i], best) ? rows[i] : best;
        rows[kept++] = best;
        registry_add_landmark(context->registry, best);
    }
    for (size_t i = 0; i < kept; i++)
        add_seed(context, rows[i]);
    context->seeds.n_foreign = 0;
}

static enum offer_kind offer_quick(void *state, struct start_context *context,
                                   struct offer *offer) {
    (void)state;
    struct search_core *core = context->core;
    const struct exploration_settings *settings = settings_for(core);
    double *debt = &context->seeds.now.debt;
    struct seed seed;
    admit_foreign(context);
    /* One answer comes before any survey: from the user's start point, or else from the middle. */
    bool first = !context->seeds.now.descents;
    double first_radius = settings->first_stretch * start_radius(core, INFINITY);
    if (first && start_probes_offer(context, first_radius, offer->sample))
        return OFFER_SAMPLE;
    bool waits = first && start_probes_are_awaited(context);
    if (first && !waits && row_succeeded(&core->history, core->start_row)) {
        seed = (struct seed){.row = core->start_row, .isolation = INFINITY};
    } else if (waits || (*debt > 0 && (!first || core->problem.dim == 1)) ||
               registry_is_closing(context->registry) ||
               !seed_queue_pop(&context->seeds.queue, context->registry, weights_for(core),
                               &seed)) {
        draw_sample(context, offer->sample);
        *debt = fmax(*debt - 1, -1);
        return OFFER_SAMPLE;
    }
    *debt += samples_for_each_seed;
    context->seeds.now.descents++;
    offer_descent(offer, core, seed.row,
                  (first ? settings->first_stretch : settings->stretch) *
                      start_radius(core, settings->radius_share * seed.isolation));
    return OFFER_DESCENT;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    (void)state;
    if (!start_probes_take(context, outcome) && outcome->fresh)
        add_seed(context, outcome->row);
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    (void)state;
    double dim = (double)context->core->problem.dim;
    if (own)
        context->seeds.now.debt += settings_for(context->core)->cost_share *
                                   pow(2 / dim, cost_share_power) *
                                   fmin((double)descent->now.evaluations + 2, longest_cost * dim);
}

static double prior_of_quick(const void *state, const struct start_context *context) {
    (void)state;
    return settings_for(context->core)->quick_prior *
           pow(2 / (double)context->core->problem.dim, quick_power);
}

const struct start quick_start = {.first_cost = 2,
                                  .typical = true,
                                  .prior = prior_of_quick,
                                  .offer = offer_quick,
                                  .take_foreign = take_foreign,
                                  .take_sample = take_sample,
                                  .take_descent = take_descent};

static double prior_of_patient(const void *state, const struct start_context *context) {
    (void)state;
    return 1 - patient_per_roughness * context->features->roughness;
}

static enum offer_kind offer_patient(void *state, struct start_context *context,
                                     struct offer *offer) {
    enum offer_kind kind = offer_quick(state, context, offer);
    if (kind == OFFER_DESCENT)
        offer->plan.eagerness = most_eagerness * start_draw_share(context->core, least_eagerness);
    return kind;
}

const struct start patient_start = {.first_cost = 2,
                                    .typical = true,
                                    .prior = prior_of_patient,
                                    .offer = offer_patient,
                                    .take_sample = take_sample,
                                    .take_descent = take_descent};

/* While each wide policy beats all optima before it, the landscape is one rippled funnel. The next
 * then spans the box with twice the population (Auger and Hansen, "A restart CMA evolution
 * strategy with increasing population size", 2005). */
struct wide_runs {
    double count, spanning; /* the second counts those that spanned the box */
    double losses;          /* in a row */
};

/* How far the landscape may be one funnel, from 0 to 1. It is none if optima far apart tie. */
static double funnel_odds(const struct wide_runs *runs, const struct start_context *context) {
    if (runs->losses >= spanning_losses || registry_lead_is_shared(context->registry))
        return 0;
    return features_many_basins(context->descents);
}

static double prior_of_wide(const void *state, const struct start_context *context) {
    if (!context->registry->optima.count || !component_on(context->core, COMPONENT_POLICY))
        return 0;
    return wide_prior + (1 + funnel_boost * funnel_odds(state, context)) *
                            (wide_per_roughness * context->features->roughness +
                             wide_per_ripples * context->features->ripples);
}

static enum offer_kind offer_wide(void *state, struct start_context *context, struct offer *offer) {
    struct search_core *core = context->core;
    struct wide_runs *runs = state;
    enum offer_kind kind = offer_quick(state, context, offer);
    if (kind != OFFER_DESCENT)
        return kind;
    offer_use_policy(offer, core, first_growth * pow(++runs->count, growth_power));
    offer->plan.radius =
        wide_stretch * start_radius(core, INFINITY) * start_draw_share(core, least_width);
    offer->plan.eagerness = most_eagerness * start_draw_share(core, least_wide_eagerness);
    if (funnel_odds(runs, context) > 0) {
        offer->plan.population =
            (size_t)(pow(2, ++runs->spanning) * (double)cma_default_population(core->problem.dim));
        offer->plan.radius = spanning_spread * sqrt((double)core->problem.dim);
        offer->plan.thorough = true;
        runs->losses++;
    }
    return kind;
}

static void take_wide(void *state, struct start_context *context, const struct descent *descent,
                      bool own) {
    take_descent(state, context, descent, own);
    if (own && descent->ending != BASIN_MERGED && descent->best == context->core->history.best &&
        !registry_shares_the_lead(context->registry, descent->basin) && !descent->now.refound)
        ((struct wide_runs *)state)->losses = 0;
}

const struct start wide_start = {.size = sizeof(struct wide_runs),
                                 .first_cost = 50,
                                 .typical = true,
                                 .prior = prior_of_wide,
                                 .offer = offer_wide,
                                 .take_sample = take_sample,
                                 .take_descent = take_wide};
