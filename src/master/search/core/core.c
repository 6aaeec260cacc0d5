#include "master/search/core/core.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"

#include <string.h>

/* Enough for a steady median. */
enum { MOST_RANKED = 2001 };

void core_init(struct search_core *core, const struct search_problem *problem) {
    *core = (struct search_core){.problem = *problem,
                                 .traits = search_traits(&problem->options),
                                 .rng = rng_make(problem->seed, problem->stream),
                                 .start_row = NO_ROW,
                                 .explored.rewards = NEW(double, MOST_RANKED),
                                 .explored_feasible.rewards = NEW(double, MOST_RANKED),
                                 .effects = NEW(unsigned char, problem->dim)};
    core->problem.axes = memory_clone(problem->axes, problem->dim, sizeof *problem->axes);
    if (problem->groups)
        core->problem.groups = memory_clone(problem->groups, problem->n_residuals, sizeof(size_t));
    core->problem.in_flight = problem->in_flight ? problem->in_flight : 1;
    history_init(&core->history, problem);
}

void core_free(struct search_core *core) {
    history_free(&core->history);
    free((void *)core->problem.axes);
    free((void *)core->problem.groups);
    free(core->explored.rewards);
    free(core->explored_feasible.rewards);
    free(core->effects);
    free(core->events);
}

size_t ranking_below(const struct ranking *ranking, double reward) {
    size_t low = 0, high = ranking->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranking->rewards[middle] < reward)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void ranking_add(struct ranking *ranking, double reward) {
    if (ranking->count == MOST_RANKED)
        return;
    double *place = ranking->rewards + ranking_below(ranking, reward);
    memmove(place + 1, place,
            (size_t)(ranking->rewards + ranking->count++ - place) * sizeof *place);
    *place = reward;
}

size_t core_record(struct search_core *core, const struct search_result *result, double *scratch) {
    double *unit = scratch, *screens = scratch + core->problem.dim;
    domain_to_unit(&core->problem, result->point, unit);
    domain_screen(&core->problem, result->point, screens);
    size_t row = history_add(&core->history, unit, result, screens);
    double reward = core->history.rewards[row];
    if (result->stage == STAGE_EXPLORE && isfinite(reward))
        ranking_add(&core->explored, reward);
    if (result->stage == STAGE_EXPLORE && core->history.violations[row] == 0)
        ranking_add(&core->explored_feasible, reward);
    if (result->stage == STAGE_START && core->start_row == NO_ROW)
        core->start_row = row;
    return row;
}

void core_log_cluster(struct search_core *core, int32_t cluster, enum cluster_state state,
                      double reward, double spread) {
    RESERVE(core->events, core->events_capacity, core->n_events + 1);
    core->events[core->n_events++] =
        (struct cluster_event){cluster, (int32_t)state, core->history.count, reward, spread};
}

bool core_has_idle(const struct search_core *core) {
    return memchr(core->effects, EFFECT_NONE, core->problem.dim);
}

double core_distance(const struct search_core *core, size_t row, size_t other) {
    const double *here = history_point(&core->history, row);
    const double *there = history_point(&core->history, other);
    double sum = 0;
    for (size_t i = 0; i < core->problem.dim; i++)
        sum += core->effects[i] == EFFECT_NONE ? 0 : (here[i] - there[i]) * (here[i] - there[i]);
    return sqrt(sum);
}

double ranking_best_share(const struct ranking *ranking, double share) {
    if (!ranking->count)
        return -INFINITY;
    size_t others =
        ranking->count - ranking_below(ranking, nextafter(ranking->rewards[0], INFINITY));
    size_t better = (size_t)ceil(share * (double)others);
    return ranking->rewards[ranking->count - 1 - better];
}
