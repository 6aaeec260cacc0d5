#include "master/search/descent/heading.h"

#include "master/search/basins/regions.h"
#include "master/search/core/device.h"

static const double barrier_share = 0.4;
/* The share of the span below which a policy's best sample shows where it is going. */
static const double policy_low_share = 0.55;

/* A descent that is well ahead of this one stands for its basin, though it has not ended. */
static void consider_running(const struct descent *descent, const struct descent_context *context,
                             struct row_match *match) {
    const struct history *history = &context->atlas->core->history;
    for (size_t i = 0; i < context->count; i++) {
        const struct descent *other = context->all[i];
        if (!other || !other->modelling || !history_better(history, other->best, descent->best))
            continue;
        double lead = history->rewards[other->best] - history->rewards[descent->best];
        if (!(other->model.now.remaining < 0.3 * lead))
            continue;
        double distance2 = pow(history_distance(history, other->best, descent->best), 2);
        if (distance2 < match->distance2)
            *match = (struct row_match){other->best, other->basin, distance2};
    }
}

/* Below the valleys that part optima, a straight line cannot lead from one basin into another.
 * Higher up it can, above all in many dimensions and in curved valleys. */
static bool is_low_enough(const struct descent *descent, const struct atlas *atlas,
                          const struct valley_test *test) {
    const double *rewards = atlas->core->history.rewards;
    const struct warp *warp = &test->rule.warp;
    double bottom = -rewards[test->to], barrier = atlas->seen.barrier;
    double limit = barrier > 0 ? warp_apply(warp, bottom, bottom + barrier)
                               : 0.4 * warp_apply(warp, bottom, -rewards[descent->plan.start]);
    return descent->plan.haste >= 1 || warp_apply(warp, bottom, -rewards[descent->best]) <
                                           descent->plan.haste * barrier_share * limit;
}

static bool aim_model(const struct descent *descent, const struct descent_context *context,
                      struct valley_test *test) {
    const struct atlas *atlas = context->atlas;
    const struct history *history = &atlas->core->history;
    struct row_match matches[MOST_COMPARED + 1] = {{NO_ROW, NO_BASIN, INFINITY}};
    descent_neighbours(descent, atlas, descent->best, matches);
    consider_running(descent, context, matches);
    test->to = matches[0].row;
    test->basin = matches[0].label;
    test->needed = history->dim > 3 ? 3 : 2;
    test->rule.strictness = descent->modelling ? 0.75 : 0.15;
    if (descent->modelling)
        test->rule.warp = descent->model.near.fitted.warp;
    return test->to != NO_ROW && is_low_enough(descent, atlas, test) &&
           !valley_test_covers(&descent->valley, history, test->from, test->to);
}

/* A policy may yet beat the optimum of its funnel. So only one that shares the lead can end it,
 * or a wanted one that other policies have failed to beat. */
static bool aim_policy(struct descent *descent, const struct atlas *atlas,
                       struct valley_test *test) {
    const struct history *history = &atlas->core->history;
    struct reward_scale scale = atlas_scale(atlas);
    struct row_query query = row_query_near(history_point(history, descent->best));
    query.better_than = descent->best;
    query.least_reward = scale.wanted;
    struct row_match match;
    if (!atlas_nearest(atlas, query, 1, &match))
        return false;
    const struct basin *other = &atlas->basins[match.label];
    bool is_origin = match.row == descent->plan.start, proven = other->is.funnel_tries > 2.5;
    bool leads = !is_origin && basin_shares_the_lead(atlas, other);
    if (other->is.state == BASIN_ROUGH || !(proven || leads))
        return false;
    double gap = other->is.reward - history->rewards[descent->best], dim = (double)history->dim;
    bool low = gap < policy_low_share * scale.span * descent->plan.haste &&
               gap < 0.5 * (other->is.reward - history->rewards[descent->plan.start]);
    bool closing =
        descent_spread(descent) < 0.3 * descent->policy.now.first_spread &&
        cma_distance2(&descent->policy.cma, history_point(history, match.row)) < dim * dim + 4;
    if (!(gap < descent->now.tested_gap / 2) || !(low || closing))
        return false;
    descent->now.tested_gap = gap;
    test->to = match.row;
    test->basin = match.label;
    test->needed = 3;
    test->rule.strictness = 0.5;
    return true;
}

bool heading_choose_test(struct descent *descent, const struct descent_context *context) {
    const struct atlas *atlas = context->atlas;
    const double *rewards = atlas->core->history.rewards;
    if (!device_on(atlas->core, DEVICE_VALLEY) || descent->plan.haste == 0 ||
        descent->best == descent->now.tested_row)
        return false;
    descent->now.tested_row = descent->best;
    struct valley_test test = {.from = descent->best, .rule.from_reward = rewards[descent->best]};
    if (!(descent->has_policy ? aim_policy(descent, atlas, &test)
                              : aim_model(descent, context, &test)))
        return false;
    /* Single probes cannot show a slope that the noise hides. */
    if (rewards[test.to] - rewards[test.from] < 10 * atlas->seen.noise ||
        regions_want_more(atlas, test.basin))
        return false;
    descent->valley = test;
    return true;
}
