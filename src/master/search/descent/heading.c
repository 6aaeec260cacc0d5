#include "master/search/descent/heading.h"

#include "master/search/basins/regions.h"

/* A model is tested once it is within this share of a valley's depth from the other optimum. Until
 * a valley has been seen, the second share of its own drop stands in. Higher tests sooner, and
 * loses more optima. */
static const double barrier_share = 0.4, drop_share = 0.4;
/* The share of a straight line's gain that a probe must show: from a start, a model, a policy. */
static const double start_strictness = 0.15, model_strictness = 0.75, policy_strictness = 0.5;
/* A running descent stands for its basin once its forecast is this share of its lead. */
static const double settled_share = 0.3;
/* A policy shows where it is going below this share of the span, or once it has narrowed by the
 * second factor and covers the other optimum. */
static const double policy_low_share = 0.55, policy_narrowing = 0.3;
/* An optimum that this many policies have failed to beat is the bottom of its funnel. */
static const double proving_searches = 2.5;
/* Single probes show a slope only over this many standard deviations of noise. */
static const double visible_slope = 10;
enum { MOST_PROBES = 3 };

static void consider_running(const struct descent *descent, const struct descents *descents,
                             struct row_match *match) {
    const struct history *history = &descents->core->history;
    for (size_t i = 0; i < descents->count; i++) {
        const struct descent *other = descents->all[i];
        if (!other || !other->run.solver || other->run.solver->averages ||
            !history_better(history, other->best, descent->best))
            continue;
        double lead = history->rewards[other->best] - history->rewards[descent->best];
        double distance2 = pow(history_distance(history, other->best, descent->best), 2);
        if (other->run.status.estimate.remaining < settled_share * lead &&
            distance2 < match->distance2)
            *match = (struct row_match){other->best, other->basin, distance2};
    }
}

/* Below the valleys that part optima, a straight line cannot lead from one basin into another.
 * Higher up it can, above all in many dimensions and in curved valleys. */
static bool is_low_enough(const struct descent *descent, const struct descents *descents,
                          const struct valley_test *test) {
    const double *rewards = descents->core->history.rewards;
    const struct warp *warp = &test->rule.warp;
    double bottom = -rewards[test->to], barrier = descents->features.barrier;
    double limit = barrier > 0
                       ? warp_apply(warp, bottom, bottom + barrier)
                       : drop_share * warp_apply(warp, bottom, -rewards[descent->plan.start]);
    return descent->plan.eagerness >= 1 || warp_apply(warp, bottom, -rewards[descent->best]) <
                                               descent->plan.eagerness * barrier_share * limit;
}

static bool aim_model(const struct descent *descent, const struct descents *descents,
                      struct valley_test *test) {
    const struct history *history = &descents->core->history;
    struct row_match matches[MOST_COMPARED + 1] = {{NO_ROW, NO_BASIN, INFINITY}};
    descent_neighbours(descent, descents->registry, descent->best, matches);
    consider_running(descent, descents, matches);
    test->to = matches[0].row;
    test->basin = matches[0].label;
    test->needed = (size_t)fmin(MOST_PROBES, ceil(1 + (double)history->dim / 3));
    test->rule.strictness = descent->run.solver ? model_strictness : start_strictness;
    test->rule.warp = descent->run.status.warp;
    return test->to != NO_ROW && is_low_enough(descent, descents, test) &&
           !valley_test_covers(&descent->valley, history, test->from, test->to);
}

/* A policy may yet beat the optimum of its funnel. So only one that shares the lead can end it,
 * or a wanted one that other policies have failed to beat. */
static bool aim_policy(struct descent *descent, const struct registry *registry,
                       struct valley_test *test) {
    const struct history *history = &registry->core->history;
    struct reward_scale scale = registry_scale(registry);
    struct row_query query = row_query_near(history_point(history, descent->best));
    query.better_than = descent->best;
    query.least_reward = fmin(scale.wanted, scale.best - registry->seen.best_tolerance);
    struct row_match match;
    if (!registry_nearest(registry, query, 1, &match))
        return false;
    const struct basin *other = &registry->basins[match.label];
    bool leads =
        match.row != descent->plan.start && registry_shares_the_lead(registry, match.label);
    if (other->is.state == BASIN_ROUGH || !(leads || other->is.policy_searches > proving_searches))
        return false;
    double gap = other->is.reward - history->rewards[descent->best], dim = (double)history->dim;
    bool low = gap < policy_low_share * scale.span * descent->plan.eagerness &&
               gap < (other->is.reward - history->rewards[descent->plan.start]) / 2;
    bool closing =
        descent->run.status.estimate.spread * sqrt(dim) < policy_narrowing * descent->plan.radius &&
        descent_distance2(descent, history, descent->run.solver->centre(descent->run.state),
                          match.row) < dim * dim + 4;
    if (!(gap < descent->now.tested_gap / 2) || !(low || closing))
        return false;
    descent->now.tested_gap = gap;
    test->to = match.row;
    test->basin = match.label;
    test->needed = MOST_PROBES;
    test->rule.strictness = policy_strictness;
    return true;
}

bool heading_choose_test(struct descent *descent, const struct descents *descents) {
    const double *rewards = descents->core->history.rewards;
    if (!component_on(descents->core, COMPONENT_VALLEY) || descent->plan.eagerness == 0 ||
        descent->best == descent->now.tested_row)
        return false;
    descent->now.tested_row = descent->best;
    struct valley_test test = {.from = descent->best, .rule.from_reward = rewards[descent->best]};
    if (!(descent->now.averaged ? aim_policy(descent, descents->registry, &test)
                                : aim_model(descent, descents, &test)))
        return false;
    double noise = descents->registry->basins[test.basin].noise.reward;
    if (rewards[test.to] - rewards[test.from] < visible_slope * noise ||
        regions_want_more(descents->registry, test.basin))
        return false;
    descent->valley = test;
    return true;
}
