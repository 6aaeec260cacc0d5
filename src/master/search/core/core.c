#include "master/search/core/core.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

#include <float.h>

/* Enough for a steady median. */
enum { MOST_EXPLORED = 2001 };

void core_init(struct search_core *core, const struct search_problem *problem) {
    *core = (struct search_core){.problem = *problem,
                                 .rng = rng_make(problem->seed, problem->stream),
                                 .explored = NEW(double, MOST_EXPLORED)};
    core->problem.axes = memory_clone(problem->axes, problem->dim, sizeof *problem->axes);
    core->problem.in_flight = problem->in_flight ? problem->in_flight : 1;
    history_init(&core->history, problem);
}

void core_free(struct search_core *core) {
    history_free(&core->history);
    free((void *)core->problem.axes);
    free(core->explored);
    free(core->events);
}

static void note_explored(struct search_core *core, double reward) {
    size_t place = core->n_explored++;
    for (; place > 0 && core->explored[place - 1] > reward; place--)
        core->explored[place] = core->explored[place - 1];
    core->explored[place] = reward;
}

size_t core_record(struct search_core *core, const struct search_result *result, double *scratch) {
    double *unit = scratch, *screens = scratch + core->problem.dim;
    domain_to_unit(&core->problem, result->point, unit);
    domain_screen(&core->problem, result->point, screens);
    size_t row = history_add(&core->history, unit, result, screens);
    double reward = core->history.rewards[row];
    if (result->stage == STAGE_EXPLORE && isfinite(reward) && core->n_explored < MOST_EXPLORED)
        note_explored(core, reward);
    return row;
}

/* An objective that soars away from its optima has a huge span, so the better samples count too. */
static double default_tolerance(const struct search_core *core, const struct reward_scale *scale) {
    double near =
        core->n_explored ? fabs(scale->best - core->explored[core->n_explored * 9 / 10]) : INFINITY;
    return clamp(1e-6 * near, 1e-15 * scale->span, 1e-7 * scale->span);
}

struct reward_scale core_reward_scale_at(const struct search_core *core, double best) {
    const struct search_options *options = &core->problem.options;
    size_t count = core->n_explored;
    struct reward_scale scale = {.best = best, .median = best};
    if (count)
        scale.median = core->explored[(count - 1) / 2] / 2 + core->explored[count / 2] / 2;
    /* Under constraints the best feasible reward can lie below the median. */
    scale.span = fabs(best - scale.median);
    if (count && scale.span == 0)
        scale.span = best - core->explored[0];
    double resolution = 64 * DBL_EPSILON * fabs(best);
    scale.span = fmax(scale.span, fmax(resolution, 1e-100));
    scale.tolerance = options->tolerance > 0 ? options->tolerance : default_tolerance(core, &scale);
    scale.tolerance = fmax(scale.tolerance, resolution);
    scale.wanted = best - fmax(options->within * scale.span, scale.tolerance);
    return scale;
}

struct reward_scale core_reward_scale(const struct search_core *core) {
    size_t best = core->history.best;
    return core_reward_scale_at(core, best == NO_ROW ? 0 : core->history.rewards[best]);
}

void core_log_cluster(struct search_core *core, int32_t cluster, enum cluster_state state,
                      double reward, double spread) {
    RESERVE(core->events, core->events_capacity, core->n_events + 1);
    core->events[core->n_events++] =
        (struct cluster_event){cluster, (int32_t)state, core->history.count, reward, spread};
}
