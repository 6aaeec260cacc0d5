#include "master/search/descent/descent.h"

#include "common/base/memory.h"
#include "master/search/basins/check.h"
#include "master/search/descent/arrival.h"
#include "master/search/descent/effects.h"
#include "master/search/descent/floor.h"
#include "master/search/descent/heading.h"
#include "master/search/descent/pause.h"
#include "master/search/descent/shift.h"

#include <stdlib.h>

/* A solver aims at this share of the tolerance, as its forecasts err. One that is resumed has
 * already erred, and aims at the second. */
static const double first_share = 0.1, resumed_share = 0.02, last_digits_share = 1e-5;
/* Under noise the tolerance is as wide as that, and smaller gains take long to show. */
static const double noisy_share = 0.2;
/* A model that takes over from a policy starts with this many times its radius. */
static const double handover_radius = 2;
/* A descent leaves a landmark each time it has moved this share of its first radius. */
static const double landmark_spacing = 0.25;

/* With fewer rounds of all workers left, a descent that takes single steps may not finish. */
static const double few_rounds = 50;

static void begin(struct descent *descent, struct descents *descents) {
    struct registry *registry = descents->registry;
    const struct descent_plan *plan = &descent->plan;
    descent->basin = registry_open(registry, plan->basin, descent->best,
                                   plan->radius / sqrt((double)descent->batch.dim));
    floor_inherit(descent, registry);
    descent_start_solver(descent, descents, descent->first, floor_radius(descent, plan->radius),
                         plan->like == NO_BASIN ? NULL : registry->basins[plan->like].covariance);
}

static void conclude(struct descent *descent, struct registry *registry, enum basin_state ending) {
    descent->phase = PHASE_DONE;
    descent->ending = ending;
    if (descent->basin != NO_BASIN)
        registry_settle(registry, descent->basin, ending);
}

static bool judge_check(const struct descent *descent, struct registry *registry) {
    const struct descent_plan *plan = &descent->plan;
    return check_judge(registry, &(struct check_result){plan->check, plan->like, plan->start,
                                                        descent->basin, descent->now.rival_gap,
                                                        descent->ending == BASIN_CONVERGED});
}

/* Goes on to the first examination from this phase on that needs simulations. */
static void examine(struct descent *descent, struct descents *descents, enum phase from) {
    if (from <= PHASE_REPEAT && floor_plan_repeats(descent, descents))
        descent->phase = PHASE_REPEAT;
    else if (from <= PHASE_JITTER && floor_plan_jitter_test(descent, descents))
        descent->phase = PHASE_JITTER;
    else if (from <= PHASE_EFFECTS && descent->plan.check &&
             !judge_check(descent, descents->registry))
        conclude(descent, descents->registry, BASIN_MERGED);
    else if (from <= PHASE_EFFECTS && effects_plan(descent, descents->registry))
        descent->phase = PHASE_EFFECTS;
    else if (descent->run.solver && arrival_begin(descent, descents))
        descent->phase = PHASE_ARRIVAL;
    else
        conclude(descent, descents->registry, (enum basin_state)descent->ending);
}

static void stop(struct descent *descent, struct descents *descents, enum basin_state ending) {
    descent->ending = ending;
    registry_set_covariance(descents->registry, descent->basin, descent_covariance(descent));
    examine(descent, descents, descent->plan.check == CHECK_DIGITS ? PHASE_EFFECTS : PHASE_REPEAT);
}

/* Sets the solver's points aside for a test, or takes them up again. */
static void swap_batches(struct descent *descent, enum phase phase) {
    struct batch kept = descent->batch;
    descent->batch = descent->waiting;
    descent->waiting = kept;
    descent->phase = phase;
    if (phase != PHASE_SOLVE)
        batch_begin_test(&descent->batch);
}

/* The checks between two batches of a descent that could go on. */
static void review(struct descent *descent, struct descents *descents) {
    if (pause_is_due(descent, descents)) {
        stop(descent, descents, BASIN_PAUSED);
    } else if (floor_first_check_is_due(descent, descents)) {
        swap_batches(descent, PHASE_REPEAT);
        floor_plan_repeats(descent, descents);
    } else if (heading_choose_test(descent, descents)) {
        swap_batches(descent, PHASE_HEADING);
    }
}

static void note_results(struct descent *descent, struct registry *registry) {
    const struct history *history = &registry->core->history;
    bool averages = descent->run.solver->averages;
    for (size_t i = 0; i < descent->batch.count; i++) {
        size_t row = descent->batch.rows[i];
        descent->now.failures_in_a_row =
            row_succeeded(history, row) ? 0 : descent->now.failures_in_a_row + (row != NO_ROW);
        /* A new policy may leave its start behind, so it does not claim that sample. */
        bool leaving =
            averages && descent->best == descent->plan.start && descent->plan.basin == NO_BASIN;
        if (row_succeeded(history, row) && (leaving || history_better(history, row, descent->best)))
            descent->best = row;
    }
    if (!averages && history_distance(history, descent->best, descent->marked) >
                         landmark_spacing * descent->plan.radius) {
        descent->marked = descent->best;
        registry_add_landmark(registry, descent->best);
    }
    registry_update(registry, descent->basin, descent->best, descent->run.status.estimate);
    descent->now.evaluations += descent->batch.count;
    if (descent->now.evaluations > descent->now.next_log) {
        descent->now.next_log = descent->now.evaluations * 3 / 2 + 2 * history->dim;
        descent->now.earlier_reward = descent->now.logged_reward;
        descent->now.logged_reward = history->rewards[descent->best];
        registry_log(registry, descent->basin);
    }
}

static void switch_solver(struct descent *descent, struct descents *descents,
                          const struct solver_run *from, const struct solver *solver,
                          double widening) {
    size_t dim = descent->batch.dim;
    double *shape = NEW(double, dim *dim);
    from->solver->covariance(from->state, shape);
    descent_start_solver(descent, descents, solver,
                         widening * from->status.estimate.spread * sqrt((double)dim), shape);
    free(shape);
}

/* After a solver that has ended, CMA-ES stands by in case the model finds the basin rough. */
static void hand_over(struct descent *descent, struct descents *descents, bool ended) {
    if (ended)
        switch_solver(descent, descents, &descent->run, &cma_solver, 1);
    solver_run_end(&descent->suspended);
    descent->suspended = descent->run;
    descent->run = (struct solver_run){0};
    switch_solver(descent, descents, &descent->suspended, &model_solver, handover_radius);
}

static void hand_back(struct descent *descent) {
    solver_run_end(&descent->run);
    descent->run = descent->suspended;
    descent->suspended = (struct solver_run){0};
    batch_begin(&descent->batch, STAGE_POLICY);
}

/* Near the end all that are wanted must finish. */
static bool is_hurried(const struct descent *descent, const struct search_core *core, bool wanted) {
    return descent_urgency(descent, core) > !wanted ||
           (wanted && core_budget_left(core) < few_rounds * (double)core->problem.in_flight);
}

static double tolerance_share(const struct descent *descent) {
    if (descent->plan.check == CHECK_DIGITS)
        return last_digits_share;
    if (descent->noise.reward > 0)
        return noisy_share;
    return descent->plan.basin == NO_BASIN ? first_share : resumed_share;
}

static void follow_solver(struct descent *descent, struct descents *descents) {
    struct registry *registry = descents->registry;
    struct solver_run *run = &descent->run;
    bool was_test = descent->batch.is_test || !descent->batch.count;
    note_results(descent, registry);
    floor_inherit(descent, registry);
    bool wanted = registry_wants(registry, descent->basin);
    bool refines = descent->plan.check == CHECK_DIGITS;
    struct solver_aim aim = {&descent->noise, tolerance_share(descent), wanted && !refines,
                             is_hurried(descent, descents->core, wanted)};
    enum verdict verdict = run->solver->advance(run->state, &aim, &descent->batch, &run->status);
    run->status.estimate.arrived = verdict == VERDICT_CONVERGED;
    registry_update(registry, descent->basin, descent->best, run->status.estimate);
    descent->now.met_roughness |= verdict == VERDICT_ROUGH;
    if (verdict == VERDICT_GO_ON && !was_test && !descent->batch.is_test)
        review(descent, descents);
    else if (verdict == VERDICT_SMOOTH || verdict == VERDICT_ARRIVED)
        hand_over(descent, descents, verdict == VERDICT_ARRIVED);
    else if (verdict == VERDICT_ROUGH && refines && !descent->now.averaged)
        switch_solver(descent, descents, &descent->run, &cma_solver, handover_radius);
    else if (verdict == VERDICT_CONVERGED)
        stop(descent, descents, BASIN_CONVERGED);
    else if (verdict != VERDICT_GO_ON && descent->suspended.solver)
        hand_back(descent);
    else if (verdict != VERDICT_GO_ON)
        stop(descent, descents, verdict == VERDICT_ROUGH ? BASIN_ROUGH : BASIN_PAUSED);
}

static void follow_heading(struct descent *descent, struct descents *descents) {
    if (descent->batch.count && descent->batch.rows[0] != NO_ROW)
        registry_add_landmark(descents->registry, descent->batch.rows[0]);
    enum valley_result result =
        valley_test_advance(&descent->valley, descents->core, &descent->batch);
    if (result == VALLEY_NONE)
        conclude(descent, descents->registry, BASIN_MERGED);
    else if (result == VALLEY_FOUND && descent->basin == NO_BASIN)
        begin(descent, descents);
    else if (result == VALLEY_FOUND)
        swap_batches(descent, PHASE_SOLVE);
}

static void follow_floor(struct descent *descent, struct descents *descents) {
    bool repeating = descent->phase == PHASE_REPEAT;
    enum floor_result result = repeating ? floor_take_repeats(descent, descents)
                                         : floor_take_jitter_test(descent, descents);
    if (result == FLOOR_SURPRISING) {
        solver_run_end(&descent->suspended);
        descent_start_solver(descent, descents, descent->first, floor_restart_radius(descent),
                             NULL);
    } else if (result == FLOOR_KNOWN && descent->ending == BASIN_ACTIVE) {
        swap_batches(descent, PHASE_SOLVE);
    } else if (result == FLOOR_KNOWN) {
        examine(descent, descents, repeating ? PHASE_JITTER : PHASE_EFFECTS);
    }
}

static void follow_effects(struct descent *descent, struct descents *descents) {
    if (!effects_take(descent, descents->registry))
        examine(descent, descents, PHASE_ARRIVAL);
}

static void follow_arrival(struct descent *descent, struct descents *descents) {
    if (!arrival_advance(descent, descents))
        conclude(descent, descents->registry, (enum basin_state)descent->ending);
}

static void follow_start(struct descent *descent, struct descents *descents) {
    bool starts_aside = descent->plan.check && descent->plan.check != CHECK_DIGITS;
    bool shifted = descent->phase == PHASE_SHIFT &&
                   row_succeeded(&descents->core->history, descent->batch.rows[0]);
    if (shifted)
        descent->best = descent->plan.start = descent->batch.rows[0];
    if (!descent->first) {
        descent->ending = (size_t)descent_basin(descent, descents->registry)->is.state;
        floor_inherit(descent, descents->registry);
        examine(descent, descents, PHASE_REPEAT);
    } else if (starts_aside && !shifted && shift_plan(descent, descents->registry)) {
        descent->phase = PHASE_SHIFT;
    } else if (descent->plan.eagerness >= 1 && heading_choose_test(descent, descents)) {
        swap_batches(descent, PHASE_HEADING);
    } else {
        begin(descent, descents);
    }
}

void descent_advance(struct descent *descent, struct descents *descents) {
    static void (*const follow[PHASE_COUNT])(struct descent *, struct descents *) = {
        [PHASE_NEW] = follow_start,       [PHASE_SHIFT] = follow_start,
        [PHASE_SOLVE] = follow_solver,    [PHASE_HEADING] = follow_heading,
        [PHASE_REPEAT] = follow_floor,    [PHASE_JITTER] = follow_floor,
        [PHASE_EFFECTS] = follow_effects, [PHASE_ARRIVAL] = follow_arrival};
    do
        follow[descent->phase](descent, descents);
    while (descent->phase != PHASE_DONE && !descent->batch.count);
}
