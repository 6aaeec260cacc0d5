#include "master/search/starts/cluster/rounds.h"

#include "common/base/linalg.h"
#include "master/search/basins/peaks.h"
#include "master/search/methods/method.h"
#include "master/search/methods/surrogate/ucb.h"

/* The share of the budget that exploration takes at most, by default. */
static const double explored_share = 1.0 / 3;
/* The report's split of a niching start: a first population and three iterations. */
enum { START_GENERATIONS = 4 };
/* However many results are imported, it draws this many, which set the scale of the rewards. */
enum { LEAST_OWN = 20 };
/* Open samples may exceed the need by this share, which spares the wait for the slowest. */
static const double spare_share = 0.1;
/* As in descent_plan. Higher drops a policy sooner, if it heads for a known optimum. */
static const double eagerness = 0.9;
/* One descent serves all niches within this distance. Less parts closer optima, at more cost. */
static const double niche_radius = 0.01;
/* A population on its way to one optimum falls into clumps by chance, so its peaks must be this
 * many times as far apart as others. */
static const double gathering_reach = 2;

struct rounds {
    struct explorer_run exploration;
    struct mixture clusters; /* those that await their descent, the best last */
    struct {
        uint64_t start_samples;
        uint64_t explored;       /* results in this round */
        uint64_t open, answered; /* of the explorer's candidates */
        uint64_t finished;       /* rounds */
    } now;
};

static size_t count_for(struct default_count count, const struct search_problem *problem) {
    return count.base + count.per_parameter * problem->dim;
}

static void init(void *state, const struct start_context *context) {
    struct rounds *rounds = state;
    const struct round_plan *plan = &context->method->round;
    const struct search_problem *problem = &context->core->problem;
    size_t population = problem->options.population;
    if (!population)
        population = (size_t)fmin((double)count_for(plan->population, problem), MOST_POPULATION);
    size_t samples =
        count_for(plan->samples, problem) + count_for(plan->generations, problem) * population;
    if (problem->options.start_samples)
        samples = problem->options.start_samples;
    else if (!plan->until_gathered)
        samples = (size_t)clamp(explored_share * (double)problem->budget, LEAST_POPULATION,
                                (double)samples);
    if (!population)
        population = (size_t)fmax(LEAST_POPULATION, (double)samples / START_GENERATIONS);
    rounds->now.start_samples = samples ? samples : UINT64_MAX;
    explorer_begin(&rounds->exploration, context->core, plan->explorer, population,
                   &plan->partition);
}

static void release(void *state) {
    struct rounds *rounds = state;
    explorer_end(&rounds->exploration);
    mixture_free(&rounds->clusters);
}

static void form_clusters(struct rounds *rounds, const struct start_context *context) {
    struct explorer_run *exploration = &rounds->exploration;
    struct pool samples = explorer_samples(exploration);
    rounds->now.explored = 0;
    if (samples.count) {
        if (context->ucb)
            ucb_restart(context->ucb, &samples, &context->core->rng);
        partition_samples(&samples, exploration->partition, &context->core->rng, &rounds->clusters);
        explorer_restart(exploration);
        rounds->now.finished++;
    }
    pool_free(&samples);
}

/* A method that ends by itself has one round, or as many as it takes to find a feasible point. */
static bool has_ended(const struct rounds *rounds, const struct start_context *context) {
    const struct history *history = &context->core->history;
    return context->core->traits.ends_by_itself && rounds->now.finished &&
           history->violations[history->best] == 0;
}

static bool has_used_its_updates(const struct start_context *context) {
    size_t updates = context->core->problem.options.updates;
    return context->ucb && updates && context->ucb->updates >= updates;
}

static bool is_time_to_cluster(const struct rounds *rounds, const struct start_context *context) {
    bool busy = false;
    for (size_t i = 0; i < context->descents->count; i++)
        busy = busy || context->descents->all[i];
    const uint64_t needed = rounds->now.start_samples;
    return (rounds->exploration.gathered || rounds->now.explored >= needed) &&
           (rounds->now.answered >= LEAST_OWN || rounds->now.answered >= needed) &&
           (!busy || has_used_its_updates(context));
}

/* A method that ends by itself waits, rather than spend results that could teach it nothing. */
static bool must_wait(const struct rounds *rounds, const struct start_context *context) {
    const struct explorer_run *exploration = &rounds->exploration;
    uint64_t open = rounds->now.open;
    return context->core->traits.ends_by_itself && open &&
           ((exploration->explorer->has_generations && open >= exploration->size) ||
            (double)(rounds->now.explored + open) >
                (1 + spare_share) * (double)rounds->now.start_samples);
}

static void offer_policy(struct rounds *rounds, struct search_core *core, struct offer *offer) {
    const struct cluster *cluster = &rounds->clusters.clusters[--rounds->clusters.count];
    offer_descent(offer, core, cluster->row,
                  gaussian_spread(&cluster->gaussian) * sqrt((double)core->problem.dim));
    offer->solver = &policy_solver;
    offer->policy = &cluster->gaussian;
    offer->plan.eagerness = eagerness;
    offer->plan.uninterrupted = true;
}

static bool offer_niche(struct rounds *rounds, struct start_context *context, struct offer *offer) {
    struct search_core *core = context->core;
    size_t row = rounds->exploration.niche;
    struct row_match nearest;
    rounds->exploration.niche = NO_ROW;
    if (row == NO_ROW || !context->method->round.finishes_niches ||
        (row_tree_nearest(&context->registry->landmarks, row_query_at(&core->history, row), 1,
                          &nearest) &&
         nearest.distance2 < niche_radius * niche_radius))
        return false;
    registry_add_landmark(context->registry, row);
    offer_descent(offer, core, row, EXPLORER_MEETING_DISTANCE);
    offer->plan.eagerness = 0;
    offer->plan.uninterrupted = true;
    return true;
}

static double prior(const void *state, const struct start_context *context) {
    const struct rounds *rounds = state;
    if (registry_is_closing(context->registry))
        return 1;
    if (rounds->clusters.count || has_used_its_updates(context))
        return INFINITY;
    return has_ended(rounds, context) ? 0 : 1;
}

static enum offer_kind offer_next(void *state, struct start_context *context, struct offer *offer) {
    struct rounds *rounds = state;
    if (!registry_is_closing(context->registry)) {
        if (!rounds->clusters.count && is_time_to_cluster(rounds, context))
            form_clusters(rounds, context);
        if (rounds->clusters.count) {
            offer_policy(rounds, context->core, offer);
            return OFFER_DESCENT;
        }
        if (offer_niche(rounds, context, offer))
            return OFFER_DESCENT;
    }
    if (has_ended(rounds, context) || must_wait(rounds, context))
        return OFFER_NONE;
    rounds->now.open++;
    rounds->exploration.explorer->ask(&rounds->exploration, offer->sample);
    return OFFER_SAMPLE;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    struct rounds *rounds = state;
    rounds->now.open -= outcome->tag != NO_TAG;
    rounds->now.answered += outcome->tag != NO_TAG;
    rounds->now.explored += outcome->fresh;
    if (!has_ended(rounds, context))
        rounds->exploration.explorer->tell(&rounds->exploration, outcome);
}

/* Until it has been clustered, the exploration shows optima of its own: the peaks of all samples
 * that it has not left. */
static size_t guess_optima(const void *state, const struct start_context *context,
                           struct claim **claims) {
    const struct rounds *rounds = state;
    if (rounds->now.finished)
        return 0;
    const struct history *history = &context->core->history;
    struct pool samples = explorer_samples(&rounds->exploration);
    double reach = sameness_default_reach(context->core);
    if (rounds->exploration.explorer->gathers && context->core->problem.options.separation == 0)
        reach *= gathering_reach;
    size_t count = peaks_find(context->core, reach, SIZE_MAX, claims);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double distance;
        pool_nearest(&samples, history_point(history, (*claims)[i].optimum.row), NO_ROW, &distance);
        if (distance <= (*claims)[i].reach)
            (*claims)[kept++] = (*claims)[i];
    }
    pool_free(&samples);
    return kept;
}

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct rounds *rounds = state;
    explorer_transfer(&rounds->exploration, codec);
    mixture_transfer(&rounds->clusters, &context->core->history, codec);
    CODEC_VALUE(codec, rounds->now);
    codec_require(codec, !rounds->now.finished || context->core->history.best != NO_ROW);
}

const struct start round_start = {.size = sizeof(struct rounds),
                                  .first_cost = 2,
                                  .typical = true,
                                  .init = init,
                                  .prior = prior,
                                  .offer = offer_next,
                                  .take_sample = take_sample,
                                  .keeps_samples = true,
                                  .take_foreign = take_sample,
                                  .guess_optima = guess_optima,
                                  .transfer = transfer,
                                  .release = release};
