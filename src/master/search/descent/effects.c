#include "master/search/descent/effects.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/regions.h"
#include "master/search/core/domain.h"

/* Uneven, so that the probe does not land on a twin of a symmetric or periodic optimum. */
static const double long_move = 0.382;
/* Until there is a sign of flatness, only parameters with this many times the least variance are
 * tried. Each costs one evaluation in a run, or one at each optimum if it is idle. */
static const double suspect_variance = 10;
/* The best point tells nothing more if it is this close. */
static const double same_place = 0.01;

static void add_long_move(const struct search_core *core, size_t row, size_t i,
                          struct batch *batch) {
    double *point = batch_add(batch);
    vector_copy(batch->dim, point, history_point(&core->history, row));
    point[i] +=
        copysign(fmax(long_move, axis_step_size(&core->problem.axes[i], point[i])), 0.5 - point[i]);
    vector_clamp_to_cube(batch->dim, point);
}

/* A parameter can be dead at a poor optimum alone, so it is also moved at the best point. */
bool effects_plan(struct descent *descent, const struct registry *registry) {
    const struct search_core *core = registry->core;
    const struct basin *basin = descent_basin(descent, registry);
    size_t dim = core->problem.dim;
    if (descent->ending != BASIN_CONVERGED || descent->noise.random || !basin->covariance ||
        !registry_wants(registry, descent->basin))
        return false;
    double least = INFINITY;
    for (size_t i = 0; i < dim && !registry->seen.flats; i++)
        least = fmin(least, basin->covariance[i * dim + i]);
    descent->now.tested_row = core->history.best;
    batch_begin(&descent->batch, STAGE_PROBE);
    for (size_t i = 0; i < dim; i++) {
        if (core->effects[i] == EFFECT_SOME ||
            (core->effects[i] == EFFECT_UNKNOWN && !registry->seen.flats &&
             basin->covariance[i * dim + i] < suspect_variance * least))
            continue;
        add_long_move(core, descent->best, i, &descent->batch);
        if (core->effects[i] == EFFECT_UNKNOWN &&
            core_distance(core, descent->best, core->history.best) > same_place)
            add_long_move(core, core->history.best, i, &descent->batch);
    }
    return descent->batch.count;
}

/* The one parameter in which two points differ, or dim. */
static size_t moved_axis(size_t dim, const double *point, const double *origin) {
    size_t moved = dim, count = 0;
    for (size_t i = 0; i < dim; i++)
        if (point[i] != origin[i]) {
            moved = i;
            count++;
        }
    return count == 1 ? moved : dim;
}

void effects_take(const struct descent *descent, struct registry *registry) {
    struct search_core *core = registry->core;
    const struct history *history = &core->history;
    const struct batch *batch = &descent->batch;
    const size_t origins[] = {descent->best, descent->now.tested_row % history->count};
    unsigned char *seen = NEW(unsigned char, batch->dim + 1);
    for (size_t k = 0; k < batch->count; k++) {
        size_t i = batch->dim, origin = NO_ROW;
        for (size_t j = 0; j < LENGTH(origins) && i == batch->dim; j++)
            i = moved_axis(batch->dim, batch->points + k * batch->dim,
                           history_point(history, origin = origins[j]));
        bool idle = row_succeeded(history, batch->rows[k]) &&
                    noise_same_result(history, batch->rows[k], origin, 0);
        seen[i] = idle && seen[i] != EFFECT_SOME ? EFFECT_NONE : EFFECT_SOME;
    }
    for (size_t i = 0; i < batch->dim; i++) {
        if (seen[i] == EFFECT_NONE && core->effects[i] == EFFECT_UNKNOWN)
            regions_forget(registry);
        if (seen[i] > core->effects[i])
            core->effects[i] = seen[i];
    }
    free(seen);
}
