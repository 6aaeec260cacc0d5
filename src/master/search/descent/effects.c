#include "master/search/descent/effects.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/regions.h"
#include "master/search/core/domain.h"

/* Uneven, so that the probe does not land on a twin of a symmetric or periodic optimum. */
static const double long_move = 0.382;
/* Without a sign of flatness, only parameters with this many times the least variance are
 * tried. Each costs one evaluation in a run, or one at each optimum if it is idle. */
static const double suspect_variance = 10;
/* Of the tolerance: the other parameters can move by their last bit on the way to the simulator. */
static const double rounding_share = 1e-4;

static void add_long_move(const struct search_core *core, size_t row, size_t i,
                          struct batch *batch) {
    double *point = batch_add(batch);
    vector_copy(batch->dim, point, history_point(&core->history, row));
    point[i] +=
        copysign(fmax(long_move, axis_step_size(&core->problem.axes[i], point[i])), 0.5 - point[i]);
    vector_clamp_to_cube(batch->dim, point);
}

bool effects_plan(struct descent *descent, const struct registry *registry) {
    const struct search_core *core = registry->core;
    const struct basin *basin = descent_basin(descent, registry);
    size_t dim = core->problem.dim;
    if (descent->ending != BASIN_CONVERGED || descent->noise.random || !basin->covariance ||
        !registry_wants(registry, descent->basin))
        return false;
    /* Without steps, a tentative optimum has mostly met a plateau. */
    bool tries_all = registry->seen.flats ||
                     (basin->estimate.tentative && domain_coarsest_step(&core->problem) == 0);
    double least = INFINITY;
    for (size_t i = 0; i < dim; i++)
        least = fmin(least, basin->covariance[i * dim + i]);
    descent->now.n_origins = 1;
    descent->now.origins[0] = descent->best;
    batch_begin_test(&descent->batch);
    for (size_t i = 0; i < dim; i++) {
        if (core->effects[i] == EFFECT_SOME ||
            (core->effects[i] == EFFECT_UNKNOWN && !tries_all &&
             basin->covariance[i * dim + i] < suspect_variance * least))
            continue;
        add_long_move(core, descent->best, i, &descent->batch);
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

/* A parameter can be dead at one optimum alone. Later ones try it for themselves, and this moves
 * it at the best point and at the nearest earlier ones. */
static void plan_elsewhere(struct descent *descent, const struct registry *registry,
                           const bool *axes) {
    const struct search_core *core = registry->core;
    struct row_query query = row_query_at(&core->history, descent->best);
    struct row_match matches[MOST_COMPARED];
    query.least_reward = registry_scale(registry).wanted - registry->seen.best_tolerance;
    size_t count = registry_nearest(registry, query, MOST_COMPARED - 1, matches);
    matches[count++].row = core->history.best;
    descent->now.n_origins = count;
    for (size_t k = 0; k < count; k++) {
        descent->now.origins[k] = matches[k].row;
        for (size_t i = 0; i < core->problem.dim; i++)
            if (axes[i])
                add_long_move(core, matches[k].row, i, &descent->batch);
    }
}

bool effects_take(struct descent *descent, struct registry *registry) {
    struct search_core *core = registry->core;
    const struct history *history = &core->history;
    struct batch *batch = &descent->batch;
    bool *newly_idle = NEW(bool, batch->dim);
    double slack = rounding_share * descent->run.status.estimate.tolerance;
    for (size_t k = 0; k < batch->count; k++)
        for (size_t j = 0; j < descent->now.n_origins && j < MOST_COMPARED; j++) {
            size_t origin = descent->now.origins[j] % history->count;
            size_t i = moved_axis(batch->dim, batch->points + k * batch->dim,
                                  history_point(history, origin));
            if (i == batch->dim || core->effects[i] == EFFECT_SOME)
                continue;
            bool idle = row_succeeded(history, batch->rows[k]) &&
                        noise_same_result(history, batch->rows[k], origin, slack);
            newly_idle[i] |= idle && core->effects[i] == EFFECT_UNKNOWN;
            core->effects[i] = idle ? EFFECT_NONE : EFFECT_SOME;
        }
    batch_begin_test(batch);
    if (memchr(newly_idle, true, batch->dim)) {
        regions_forget(registry);
        plan_elsewhere(descent, registry, newly_idle);
    }
    free(newly_idle);
    return batch->count;
}
