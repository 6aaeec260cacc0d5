#include "master/search/starts/sources.h"

#include "common/base/memory.h"
#include "master/search/core/device.h"
#include "master/search/numerics/linalg.h"
#include "master/search/starts/exploration.h"
#include "master/search/starts/hops.h"
#include "master/search/starts/lessons.h"

/* The numbers in this file were tuned on the benchmark's tuning seeds.  */
enum { MOST_FOREIGN = 2000 };

/* A descent on residuals is cheap and sees far, so its start matters less. */
static const struct habits for_objective = {.first_samples = 2,
                                            .explore_share = 0.1,
                                            .hop_share = 0.4,
                                            .shun_share = 0.5,
                                            .reach = 0.3,
                                            .stretch = 1.25,
                                            .quick_urgency = 0.4,
                                            .hop_urgency = 0.3};
static const struct habits for_residuals = {.first_samples = 0.7,
                                            .explore_share = 0.03,
                                            .hop_share = 0.2,
                                            .shun_share = 0.9,
                                            .reach = 0.5,
                                            .stretch = 1.8,
                                            .quick_urgency = 0.1,
                                            .hop_urgency = 1};

/* An optimum that shares the lead counts as searched around this often. */
static const double shared_lead_tries = 2;
/* The largest first radius, for each parameter. */
static const double widest = 0.12;

void sources_init(struct sources *sources, struct atlas *atlas) {
    const struct search_problem *problem = &atlas->core->problem;
    bool fitting = problem->n_residuals && device_on(atlas->core, DEVICE_RESIDUALS);
    *sources =
        (struct sources){.atlas = atlas, .habits = fitting ? &for_residuals : &for_objective};
    sources->now.explore_debt = fmin(sources->habits->first_samples * ((double)problem->dim + 1),
                                     1 + 0.2 * (double)problem->budget);
    /* Distances differ less in many dimensions, so there they weigh more. */
    double isolation = pow((double)problem->dim, 0.6), pull = fmax(isolation - 2, 0);
    sources->queues[QUEUE_EXPLORED].weights =
        (struct seed_weights){isolation, 0.5, 0.33, 0, 0.35 * pull};
    sources->queues[QUEUE_HOPPED].weights = (struct seed_weights){1, 0.3, 1, 0, 0};
    sources->queues[QUEUE_HOP_FROM].weights = (struct seed_weights){1, 0.1, 1.1, 3, 0};
    sources->queues[QUEUE_FUNNELS].weights =
        (struct seed_weights){isolation, 0.1, 0.37, 3 * isolation, 0.6 * pull};
}

void sources_free(struct sources *sources) {
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        seed_queue_free(&sources->queues[queue]);
    revisits_free(&sources->revisits);
    free(sources->foreign);
}

void sources_urgency(const struct sources *sources, double *urgency) {
    const struct atlas *atlas = sources->atlas;
    const struct search_core *core = atlas->core;
    double rough = atlas->seen.roughness, ripples = atlas->seen.ripples;
    bool can_hop = device_on(core, DEVICE_HOPS) && sources->queues[QUEUE_HOP_FROM].count > 1;
    bool by_policy = device_on(core, DEVICE_POLICY) && sources->queues[QUEUE_FUNNELS].count;
    /* Testing a start point is reliable only in few dimensions. */
    urgency[SOURCE_QUICK] =
        sources->habits->quick_urgency * pow(2 / (double)core->problem.dim, 1.5);
    urgency[SOURCE_PATIENT] = 1 - 0.3 * rough;
    double kin = sources->queues[QUEUE_HOP_FROM].count > 3 ? sources->habits->hop_urgency : 0;
    urgency[SOURCE_HOP] = can_hop ? 0.07 + kin + 1.2 * ripples : 0;
    urgency[SOURCE_FUNNEL] = by_policy ? 0.05 + 2.4 * rough + 2 * ripples : 0;
    urgency[SOURCE_WIDE] = by_policy ? 0.1 + 1.3 * rough + 0.5 * ripples : 0;
    /* Blind starts pay only once the optima that good samples point to have been found. */
    double maturity = fmin(1, (double)core->spent / (3000 * (double)core->problem.dim));
    urgency[SOURCE_BLIND] = by_policy ? 0.02 + 12 * rough * maturity : 0;
    urgency[SOURCE_REVISIT] = revisits_urgency(&sources->revisits, atlas);
}

/* Log-uniform between `least` and 1. Varied settings make sure that no basin is always missed. */
static double draw_share(const struct sources *sources, double least) {
    return pow(least, rng_uniform(&sources->atlas->core->rng));
}

static double radius_for(const struct sources *sources, double length) {
    return fmin(length, widest * sqrt((double)sources->atlas->core->problem.dim));
}

static size_t population_for(const struct sources *sources, double growth) {
    const struct search_core *core = sources->atlas->core;
    double least = (double)cma_default_population(core->problem.dim);
    return (size_t)fmax(least, fmin(least * growth, (double)core->spent / 100));
}

static struct descent_plan plan_from(const struct seed *seed, double radius) {
    return (struct descent_plan){.start = seed->row,
                                 .basin = NO_BASIN,
                                 .like = NO_BASIN,
                                 .radius = radius,
                                 .haste = 1,
                                 .hope = 1};
}

static void push_sample(struct sources *sources, enum queue queue, size_t row) {
    if (row_succeeded(&sources->atlas->core->history, row))
        seed_queue_push(&sources->queues[queue], sources->atlas,
                        (struct seed){.row = row, .basin = NO_BASIN});
}

/* Of a long list it keeps the best of each stretch, so every part of an earlier run is there. */
static void admit_foreign(struct sources *sources) {
    const struct history *history = &sources->atlas->core->history;
    size_t count = sources->n_foreign, stride = count / MOST_FOREIGN + 1, kept = 0;
    for (size_t first = 0; first < count; first += stride) {
        size_t best = sources->foreign[first];
        for (size_t i = first; i < first + stride && i < count; i++)
            best = history_better(history, sources->foreign[i], best) ? sources->foreign[i] : best;
        sources->foreign[kept++] = best;
        row_tree_add(&sources->atlas->landmarks, best, 0);
    }
    for (size_t i = 0; i < kept; i++)
        push_sample(sources, QUEUE_EXPLORED, sources->foreign[i]);
    sources->n_foreign = 0;
}

static enum offer offer_explored(struct sources *sources, enum source source,
                                 struct candidate *sample, struct descent_plan *plan) {
    struct seed seed;
    admit_foreign(sources);
    if (sources->now.explore_debt > 0 ||
        !seed_queue_pop(&sources->queues[QUEUE_EXPLORED], sources->atlas, &seed)) {
        exploration_draw(sources->atlas, sources->now.explored++, sources->habits->shun_share,
                         sample);
        sources->now.explore_debt = fmax(sources->now.explore_debt - 1, -1);
        return OFFER_SAMPLE;
    }
    sources->now.explore_debt += 0.9;
    *plan = plan_from(&seed, sources->habits->stretch *
                                 radius_for(sources, sources->habits->reach * seed.isolation));
    if (source == SOURCE_PATIENT)
        plan->haste = 0.9 * draw_share(sources, 0.006);
    if (source == SOURCE_WIDE) {
        plan->population =
            population_for(sources, 0.8 * pow((double)++sources->now.wide_runs, 0.55));
        plan->radius = 1.15 * radius_for(sources, INFINITY) * draw_share(sources, 0.3);
        plan->haste = 0.9 * draw_share(sources, 0.3);
    }
    return OFFER_DESCENT;
}

/* A rough basin can hide among samples that are all poor. */
static enum offer offer_blind(struct sources *sources, struct candidate *sample,
                              struct descent_plan *plan) {
    struct seed seed;
    if (!seed_queue_take_current(&sources->queues[QUEUE_BLIND], sources->atlas, &seed)) {
        exploration_draw_remote(sources->atlas, sample);
        return OFFER_SAMPLE;
    }
    *plan = plan_from(&seed, 0.9 * radius_for(sources, INFINITY) * draw_share(sources, 0.25));
    plan->population = population_for(sources, 5 * draw_share(sources, 0.25));
    plan->deflation = 3 * rng_uniform(&sources->atlas->core->rng);
    plan->haste = 0.9;
    plan->hope = 3;
    return OFFER_DESCENT;
}

static enum offer offer_hop(struct sources *sources, struct candidate *sample,
                            struct descent_plan *plan) {
    struct atlas *atlas = sources->atlas;
    struct seed seed;
    struct row_match nearest;
    if (sources->now.hop_debt <= 0 &&
        seed_queue_pop(&sources->queues[QUEUE_HOPPED], atlas, &seed) &&
        atlas_nearest(atlas, row_query_near(history_point(&atlas->core->history, seed.row)), 1,
                      &nearest)) {
        sources->now.hop_debt = 1;
        *plan = plan_from(&seed, radius_for(sources, 0.3 * sqrt(nearest.distance2) + 1e-9));
        /* A hop that is nearly as good as the best has landed close to an optimum. */
        struct reward_scale scale = atlas_scale(atlas);
        plan->radius *=
            pow(clamp((scale.best - atlas->core->history.rewards[seed.row]) / scale.span, 0.001, 1),
                0.25);
        /* Neighbouring basins tend to be of one kind. */
        if (atlas->basins[nearest.label].is.population && device_on(atlas->core, DEVICE_POLICY) &&
            rng_uniform(&atlas->core->rng) < 0.8 * fmin(1, 5 * atlas->seen.roughness)) {
            plan->population = population_for(sources, 1);
            plan->radius *= 0.5 * draw_share(sources, 0.3);
        }
        return OFFER_DESCENT;
    }
    if (!seed_queue_pop(&sources->queues[QUEUE_HOP_FROM], atlas, &seed))
        return OFFER_NONE;
    seed.tries++;
    seed_queue_push(&sources->queues[QUEUE_HOP_FROM], atlas, seed);
    if (!hop_draw(atlas, seed.basin, radius_for(sources, seed.isolation / 2), sample))
        return OFFER_NONE;
    sources->now.hop_debt--;
    return OFFER_SAMPLE;
}

static enum offer offer_funnel(struct sources *sources, struct descent_plan *plan) {
    struct seed seed;
    if (!seed_queue_pop(&sources->queues[QUEUE_FUNNELS], sources->atlas, &seed))
        return OFFER_NONE;
    struct basin *basin = &sources->atlas->basins[seed.basin];
    if (seed.tries < shared_lead_tries && basin->is.state == BASIN_CONVERGED &&
        basin_shares_the_lead(sources->atlas, basin)) {
        seed.tries = basin->is.funnel_tries = shared_lead_tries;
        seed_queue_push(&sources->queues[QUEUE_FUNNELS], sources->atlas, seed);
        return OFFER_NONE;
    }
    double runs = (double)++sources->now.funnel_runs;
    /* A converged ripple's better neighbours may be close by, so its radii reach lower. */
    *plan = plan_from(&seed, 1.1 * radius_for(sources, 0.8 * seed.isolation) *
                                 draw_share(sources, basin->is.state == BASIN_ROUGH ? 0.2 : 0.07));
    plan->population =
        population_for(sources, 1.4 * pow(1.5, seed.tries) * pow(draw_share(sources, runs), 0.25));
    plan->haste = 0.9 * draw_share(sources, 0.3);
    basin->is.funnel_tries = ++seed.tries;
    seed_queue_push(&sources->queues[QUEUE_FUNNELS], sources->atlas, seed);
    return OFFER_DESCENT;
}

enum offer sources_offer(struct sources *sources, enum source source, struct candidate *sample,
                         struct descent_plan *plan) {
    switch (source) {
    case SOURCE_HOP:
        return offer_hop(sources, sample, plan);
    case SOURCE_BLIND:
        return offer_blind(sources, sample, plan);
    case SOURCE_FUNNEL:
        return offer_funnel(sources, plan);
    case SOURCE_REVISIT:
        return revisits_plan(&sources->revisits, sources->atlas, plan) ? OFFER_DESCENT : OFFER_NONE;
    default:
        return offer_explored(sources, source, sample, plan);
    }
}

void sources_take_sample(struct sources *sources, enum source source, size_t row) {
    row_tree_add(&sources->atlas->landmarks, row, 0);
    push_sample(sources,
                source == SOURCE_HOP     ? QUEUE_HOPPED
                : source == SOURCE_BLIND ? QUEUE_BLIND
                                         : QUEUE_EXPLORED,
                row);
}

void sources_take_foreign(struct sources *sources, size_t row) {
    RESERVE(sources->foreign, sources->foreign_capacity, sources->n_foreign + 1);
    sources->foreign[sources->n_foreign++] = row;
}

/* A policy has most to add where a model got stuck, and least where a model converged. */
static void push_basin(struct sources *sources, const struct descent *descent) {
    struct atlas *atlas = sources->atlas;
    struct basin *basin = &atlas->basins[descent->basin];
    struct seed seed = {.row = basin->row, .basin = descent->basin};
    seed_queue_push(&sources->queues[QUEUE_HOP_FROM], atlas, seed);
    double tries = basin->is.state == BASIN_ROUGH ? 0.2 : descent->has_policy ? 0.55 : 0.8;
    seed.tries = basin->is.funnel_tries = fmax(basin->is.funnel_tries, tries);
    seed_queue_push(&sources->queues[QUEUE_FUNNELS], atlas, seed);
}

double sources_take_descent(struct sources *sources, const struct descent *descent) {
    struct atlas *atlas = sources->atlas;
    double dim = (double)atlas->core->problem.dim, cost = (double)descent->now.evaluations + 2;
    bool explored = descent->source == SOURCE_QUICK || descent->source == SOURCE_PATIENT ||
                    descent->source == SOURCE_WIDE;
    if (explored)
        sources->now.explore_debt +=
            sources->habits->explore_share * pow(2 / dim, 0.7) * fmin(cost, 50 * dim);
    else if (descent->source == SOURCE_HOP)
        sources->now.hop_debt += sources->habits->hop_share * cost;
    if (descent->source == SOURCE_HOP && descent->basin == NO_BASIN)
        hop_note_short(atlas, descent->valley.basin, descent->plan.start);
    lessons_note_character(atlas, descent, explored);
    revisits_note(&sources->revisits, atlas, descent);
    if (descent->basin == NO_BASIN || !basin_stands(&atlas->basins[descent->basin]))
        return 0;
    /* A resumed basin that has not moved still has its seeds. */
    if (descent->plan.basin == NO_BASIN || descent->best != descent->plan.start)
        push_basin(sources, descent);
    return lessons_credit(atlas, descent);
}

void sources_transfer(struct sources *sources, struct codec *codec) {
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        seed_queue_transfer(&sources->queues[queue], sources->atlas, queue >= QUEUE_HOP_FROM,
                            codec);
    revisits_transfer(&sources->revisits, sources->atlas, codec);
    CODEC_ARRAY(codec, sources->foreign, sources->n_foreign, sources->foreign_capacity);
    for (size_t i = 0; i < sources->n_foreign; i++)
        codec_require(codec, sources->foreign[i] < sources->atlas->core->history.count);
    CODEC_VALUE(codec, sources->now);
}
