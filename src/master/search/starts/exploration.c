#include "master/search/starts/exploration.h"

#include "common/base/memory.h"
#include "master/search/core/batch.h"
#include "master/search/core/device.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

/* How much a sample here would add: its distance from the others, less where those failed. */
static double merit_of(const struct atlas *atlas, const double *point) {
    struct row_match matches[3] = {{.distance2 = 1}};
    size_t count = row_tree_nearest(&atlas->landmarks, row_query_near(point),
                                    atlas->seen.failures ? LENGTH(matches) : 1, matches);
    size_t dim = atlas->core->problem.dim;
    double distance = sqrt(matches[0].distance2), merit = distance;
    /* The faces of the box are far from everything, so they count as neighbours too. */
    for (size_t i = 0; i < dim; i++)
        merit = fmin(merit, 3 * (double)dim * fmin(point[i], 1 - point[i]) + distance / 2);
    for (size_t i = 0; i < count; i++)
        merit *= row_succeeded(&atlas->core->history, matches[i].row) ? 1 : 0.6;
    return merit;
}

void exploration_draw(const struct atlas *atlas, uint64_t index, double shun_share,
                      struct candidate *sample) {
    struct search_core *core = atlas->core;
    size_t dim = core->problem.dim;
    sample->stage = STAGE_EXPLORE;
    /* The middle comes first. A line's only other landmarks are its ends. */
    if (index < (dim == 1 ? 3 : 1)) {
        vector_fill(dim, sample->point, index ? (double)index - 1 : 0.5);
        domain_repair(&core->problem, sample->point);
        return;
    }
    bool shunning = atlas->sinks.count && dim > 3 && device_on(core, DEVICE_SINKS) &&
                    rng_uniform(&core->rng) < shun_share;
    /* Only fair samples may set the median that `within` refers to. */
    if (shunning)
        sample->stage = STAGE_PROBE;
    /* In many dimensions the emptiest places are the corners. */
    int candidates = (int)fmax(atlas->seen.failures ? 4 : 1, 20 / (double)dim);
    double *point = NEW(double, dim), most = -1;
    for (int k = 0; k < candidates; k++) {
        rng_uniforms(&core->rng, dim, point);
        if (shunning)
            sinks_shun(&atlas->sinks, &core->history, &core->rng, point);
        double merit =
            domain_repair(&core->problem, point) && candidates > 1 ? merit_of(atlas, point) : 0;
        if (merit > most) {
            most = merit;
            vector_copy(dim, sample->point, point);
        }
    }
    free(point);
}

void exploration_draw_remote(const struct atlas *atlas, struct candidate *sample) {
    struct search_core *core = atlas->core;
    rng_uniforms(&core->rng, core->problem.dim, sample->point);
    for (int rounds = (int)(3 * rng_uniform(&core->rng));
         rounds > 0 && device_on(core, DEVICE_SINKS); rounds--)
        sinks_shun(&atlas->sinks, &core->history, &core->rng, sample->point);
    domain_repair(&core->problem, sample->point);
    sample->stage = STAGE_PROBE;
}
