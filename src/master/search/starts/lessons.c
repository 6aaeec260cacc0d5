#include "master/search/starts/lessons.h"

#include "common/base/memory.h"
#include "master/search/basins/regions.h"
#include "master/search/numerics/linalg.h"

enum { MEMORY = 20 };

static void blend(double *mean, double value, uint64_t count) {
    *mean += (value - *mean) / fmin((double)count, MEMORY);
}

static void note_tie(struct atlas *atlas, const struct basin *basin) {
    const struct history *history = &atlas->core->history;
    struct row_query query = row_query_near(history_point(history, basin->row));
    struct row_match ties[8];
    query.least_reward = basin->is.reward - atlas_scale(atlas).tolerance;
    size_t count = atlas_nearest(atlas, query, LENGTH(ties), ties);
    if (count && ties[count - 1].distance2 > 0.01 * (double)history->dim)
        atlas->seen.shared = fmax(atlas->seen.shared, basin->is.reward);
}

void lessons_note_character(struct atlas *atlas, const struct descent *descent, bool typical) {
    struct character *seen = &atlas->seen;
    if (descent->plan.shift > 0)
        return;
    size_t end = descent->ending == BASIN_MERGED ? descent->valley.basin : descent->basin;
    if (descent->now.evaluations && descent->ending != BASIN_ROUGH &&
        descent->ending != BASIN_BLOCKED)
        sinks_note_catch(&atlas->sinks, end, atlas->basins[end].row);
    if (descent->ending == BASIN_CONVERGED)
        note_tie(atlas, &atlas->basins[end]);
    if (descent->plan.basin != NO_BASIN)
        return;
    bool novel = descent->ending != BASIN_MERGED && !descent->now.refound &&
                 (descent->basin == NO_BASIN || regions_find(atlas, descent->basin) == NO_BASIN);
    blend(&seen->novelty, novel, 4);
    if (!typical || !descent->modelling || descent->has_policy)
        return;
    struct reward_scale scale = atlas_scale(atlas);
    bool poorer = atlas->basins[descent->basin].is.reward < scale.best - scale.tolerance;
    seen->descents++;
    blend(&seen->smoothness, log(clamp(descent->model.near.fitted.smoothness, 1e-3, 10)),
          seen->descents);
    blend(&seen->roughness, descent->now.met_roughness, seen->descents);
    /* The first descents are all new, so this one starts slowly. */
    blend(&seen->ripples, novel && poorer && descent->ending != BASIN_BLOCKED, MEMORY);
}

/* A basin that beats all its neighbours is a step down a funnel. */
static double funnel_progress(const struct atlas *atlas, size_t index, double gap) {
    const struct basin *basin = &atlas->basins[index];
    struct row_match matches[6];
    size_t count =
        atlas_nearest(atlas, row_query_near(history_point(&atlas->core->history, basin->row)),
                      LENGTH(matches), matches);
    double rise = count == LENGTH(matches) ? INFINITY : 0;
    for (size_t i = 0; i < count; i++)
        if (matches[i].label != index)
            rise = fmin(rise, basin->is.reward - atlas->basins[matches[i].label].is.reward);
    return rise > 0 && isfinite(rise) ? 0.1 * rise / (rise + gap) : 0;
}

double lessons_credit(struct atlas *atlas, const struct descent *descent) {
    if (descent->ending != BASIN_CONVERGED && descent->ending != BASIN_PAUSED)
        return 0;
    struct reward_scale scale = atlas_scale(atlas);
    double reward = atlas->basins[descent->basin].is.reward;
    if (reward < scale.wanted)
        return descent->plan.basin == NO_BASIN
                   ? funnel_progress(atlas, descent->basin, scale.best - reward)
                   : 0;
    if (descent->now.absorbed_reward >= fmax(scale.wanted, reward - 100 * scale.tolerance) ||
        descent->best == descent->plan.start)
        return 0;
    if (regions_find(atlas, descent->basin) != NO_BASIN)
        return 0.2;
    /* The user wants several runners-up, but not thousands in place of a better best. */
    return reward >= scale.best - scale.tolerance
               ? 1
               : 1 / (1 + pow((double)atlas->seen.runners_up++ / 20, 2));
}
