#include "master/planning/map/restore.h"

#include "common/base/memory.h"
#include "master/planning/map/overlap.h"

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
    return (struct restorer){map, old, .same_limits = has_same_limits(&old->problem, problem)};
}

/* Adds it if it is new. */
static struct restored_branch *find_branch(struct restorer *restorer,
                                           const struct archive_optimum *stored, size_t context) {
    struct restored_branch own = {0, restorer->map->branches.graph.nodes[context].map, NO_BRANCH,
                                  stored->branch};
    while (!space_same_map(&restorer->old->problem.space, own.old_map, (size_t)stored->context))
        own.old_map++;
    for (size_t i = 0; i < restorer->count; i++) {
        struct restored_branch *other = &restorer->branches[i];
        if (other->old_map == own.old_map && other->map == own.map && other->number == own.number)
            return other;
    }
    RESERVE(restorer->branches, restorer->capacity, restorer->count + 1);
    restorer->branches[restorer->count] = own;
    return &restorer->branches[restorer->count++];
}

/* An entry beyond a branch's end is no optimum, and is found again by following the branch. */
static bool is_overlap(const struct archive *old, const struct archive_optimum *stored) {
    return overlap_applies(&old->problem.space) && !stored->converged &&
           stored->cluster == NO_CLUSTER;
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
    if (!restorer->map || stored->branch == 0 || is_overlap(old, stored))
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
    if (optimum.row == NO_ROW)
        return;
    struct branches *branches = &restorer->map->branches;
    struct restored_branch *own = find_branch(restorer, stored, context);
    own->branch = branches_restore(branches, context, &optimum, own->branch);
    branches->sites[context].old_map = own->old_map;
    if (own->branch != NO_BRANCH)
        branches->all[own->branch].number = stored->branch;
}

void restorer_finish(struct restorer *restorer) {
    const struct archive *old = restorer->old;
    bool any = false;
    for (size_t i = 0; i < restorer->count; i++)
        any |= restorer->branches[i].branch != NO_BRANCH;
    if (any)
        map_take_restored(restorer->map,
                          (double)old->samples.count / (double)space_scenarios(&old->problem.space),
                          old->run.stop_reason == STOP_SETTLED);
    free(restorer->branches);
}
