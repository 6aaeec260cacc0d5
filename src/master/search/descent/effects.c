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
    batch_begin(&descent->batch, STAGE_PROBE);
    for (size_t i = 0; i < dim; i++) {
        if (core->effects[i] == EFFECT_SOME ||
            (core->effects[i] == EFFECT_UNKNOWN && !registry->seen.flats &&
             basin->covariance[i * dim + i] < suspect_variance * least))
            continue;
        double *point = batch_add(&descent->batch);
        vector_copy(dim, point, history_point(&core->history, descent->best));
        point[i] += copysign(fmax(long_move, axis_step_size(&core->problem.axes[i], point[i])),
                             0.5 - point[i]);
        vector_clamp_to_cube(dim, point);
    }
    return descent->batch.count;
}

void effects_take(const struct descent *descent, struct registry *registry) {
    struct search_core *core = registry->core;
    const struct batch *batch = &descent->batch;
    const double *origin = history_point(&core->history, descent->best);
    for (size_t k = 0; k < batch->count; k++) {
        size_t i = 0;
        while (i + 1 < batch->dim && batch->points[k * batch->dim + i] == origin[i])
            i++;
        bool idle = row_succeeded(&core->history, batch->rows[k]) &&
                    noise_same_result(&core->history, batch->rows[k], descent->best, 0);
        if (idle && core->effects[i] == EFFECT_UNKNOWN)
            regions_forget(registry);
        if (core->effects[i] != EFFECT_SOME)
            core->effects[i] = idle ? EFFECT_NONE : EFFECT_SOME;
    }
}
