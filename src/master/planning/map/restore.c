#include "master/planning/map/restore.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

static bool has_same_limits(const struct archive_problem *old,
                            const struct archive_problem *problem) {
    bool same = old->space.dim == problem->space.dim &&
                old->constraints.count == problem->constraints.count;
    for (size_t i = 0; same && i < old->space.dim; i++) {
        const struct axis *before = &old->space.axes[i], *now = &problem->space.axes[i];
        same = before->min == now->min && before->max == now->max && before->step == now->step;
    }
    for (size_t i = 0; same && i < old->constraints.count; i++)
        same = strcmp(old->constraints.items[i], problem->constraints.items[i]) == 0;
    return same;
}

struct restorer restorer_make(struct map *map, const struct archive *old,
                              const struct archive_problem *problem) {
    struct restorer restorer = {map, old, has_same_limits(&old->problem, problem),
                                NEW(size_t, old->findings.n_optima)};
    for (size_t i = 0; i < old->findings.n_optima; i++)
        restorer.branches[i] = NO_BRANCH;
    return restorer;
}

static size_t first_of_branch(const struct archive *old, size_t index) {
    const struct archive_optimum *optima = old->findings.optima;
    size_t first = 0;
    while (optima[first].branch != optima[index].branch ||
           !space_same_map(&old->problem.space, (size_t)optima[first].context,
                           (size_t)optima[index].context))
        first++;
    return first;
}

/* Under noise the point has several rows, and one of them is the old optimum's. */
static size_t find_row(const struct map *map, size_t context, const double *point, double reward) {
    const struct history *history = search_history(map->searches[context]);
    size_t first = tracks_find_row(map->branches.sites[context].tracks, point);
    for (size_t row = first; row < history->count; row++)
        if (history->rewards[row] == reward && history->violations[row] == 0 &&
            history_distance(history, row, first) == 0)
            return row;
    return NO_ROW;
}

void restorer_add(struct restorer *restorer, size_t index, size_t context, const double *point,
                  double least_cost) {
    const struct archive *old = restorer->old;
    const struct archive_optimum *stored = &old->findings.optima[index];
    if (!restorer->map || stored->branch == 0)
        return;
    double sign = old->problem.maximize ? 1 : -1;
    struct optimum optimum = {
        .row = find_row(restorer->map, context, point,
                        sign * old->samples.objective[stored->sample] + least_cost),
        .reward = sign * stored->objective + least_cost,
        .standard_error = stored->standard_error,
        .repeats = stored->repeats,
        .converged = stored->converged && restorer->same_limits,
        .flat = stored->flat,
        .on_rim = stored->on_rim,
        .tolerance = stored->tolerance};
    size_t *branch = &restorer->branches[first_of_branch(old, index)];
    if (optimum.row != NO_ROW)
        *branch = branches_restore(&restorer->map->branches, context, &optimum, *branch);
}

void restorer_finish(struct restorer *restorer) {
    const struct archive *old = restorer->old;
    bool any = false;
    for (size_t i = 0; i < old->findings.n_optima; i++)
        any |= restorer->branches[i] != NO_BRANCH;
    if (any)
        map_take_restored(restorer->map,
                          (double)old->samples.count / (double)space_scenarios(&old->problem.space),
                          old->run.stop_reason == STOP_SETTLED);
    free(restorer->branches);
}
