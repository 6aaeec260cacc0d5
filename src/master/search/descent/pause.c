#include "master/search/descent/pause.h"

/* How far a solver's forecasts are trusted. Less pauses poor basins sooner, and good ones too. */
struct caution {
    double factor;    /* it may gain this many times its forecast */
    double near_miss; /* shortfalls below this share of the span get more benefit of the doubt */
};
static const struct caution for_models = {4, 0.5}, for_policies = {3, 0.01};
static const double near_miss_power = 0.7;
/* A model may not know the softest of many directions yet. So it goes on while the shortfall is
 * below this share of its recent gain for each parameter beyond the second number, and below
 * the third share of the span. */
static const double pace_share = 0.15, seen_directions = 3, pace_span_share = 0.05;
/* No one basin may use more of the budget at a time, so that a small one still yields several
 * candidates. The best basin so far gets more, as the others are measured against it. */
static const double turn_share = 0.125, leader_share = 0.4, least_turn = 30;
/* One that expects less than this many tolerances, or has handed over to a model, may finish, in a
 * turn this many times as long. A pause would throw away what its solver has learnt, to save
 * little. */
static const double nearly_arrived = 1000, overtime = 1.5;

/* After this many evaluations for each parameter, a fit creeps if it keeps this share of its
 * earlier cost. */
enum { CREEPING_AFTER = 5 };
static const double creeping_ratio = 0.3;
/* A descent that is wedged in a failing zone must not look like a simulator that has died. */
enum { MOST_FAILURES = 20 };

static bool is_hopeless(const struct descent *descent, const struct descents *descents) {
    const struct registry *registry = descents->registry;
    const struct history *history = &descents->core->history;
    double shortfall = registry_shortfall(registry, descent->basin);
    if (!component_on(descents->core, COMPONENT_PAUSE) || history->violations[descent->best] > 0 ||
        !(shortfall > 0))
        return false;
    double span = registry_scale(registry).span, forecast = descent->run.status.estimate.remaining;
    const struct caution *caution = &for_policies;
    /* The last digits on a rim cost many failures, so they get no benefit of the doubt. */
    if (descent->run.status.estimate.on_rim)
        return shortfall > descent->plan.patience * forecast;
    if (!descent->run.solver->averages) {
        double pace = history->rewards[descent->best] - descent->now.earlier_reward;
        double unseen = pace_share * ((double)history->dim - seen_directions) * pace;
        if (shortfall < unseen && shortfall < pace_span_share * span)
            return false;
        caution = &for_models;
        forecast *= exp(descents->features.optimism);
    }
    return shortfall > descent->plan.patience * caution->factor * forecast *
                           pow(1 + caution->near_miss * span / shortfall, near_miss_power);
}

/* With fewer targets than parameters an exact fit is likely, and a fresh start finds it sooner than
 * a model that creeps along a kink. */
static bool is_creeping(const struct descent *descent, const struct search_core *core) {
    return core_is_underdetermined(core) && descent->plan.basin == NO_BASIN &&
           !descent->plan.check && !descent->run.solver->averages && descent->noise.reward == 0 &&
           core->history.violations[descent->best] == 0 &&
           descent->now.evaluations > CREEPING_AFTER * (core->problem.dim + 1) &&
           core->history.rewards[descent->best] < creeping_ratio * descent->now.earlier_reward;
}

bool pause_is_due(const struct descent *descent, const struct descents *descents) {
    const struct search_core *core = descents->core;
    if (descent->plan.uninterrupted)
        return registry_is_closing(descents->registry);
    double share =
        descent->best == core->history.best || descent->plan.thorough ? leader_share : turn_share;
    double turn =
        fmax(share * (double)core->problem.budget, least_turn * (double)core->problem.dim);
    const struct basin_estimate *estimate = &descent->run.status.estimate;
    if (estimate->remaining < nearly_arrived * estimate->tolerance || descent->suspended.solver)
        turn *= overtime;
    return (double)descent->now.evaluations > turn ||
           descent->now.failures_in_a_row > MOST_FAILURES || is_hopeless(descent, descents) ||
           is_creeping(descent, core) || registry_is_closing(descents->registry);
}
