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
/* A shift goes at most this share of the way to a better optimum, which is short of the ridge. */
static const double towards_share = 0.3;
/* Steps of at least this share of the one that was taken are held with it. */
static const double held_share = 0.5;
enum { POWER_ITERATIONS = 4, RIVAL_LUCK = 3 };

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

/* Power iteration turns a random move towards the softest directions. It points inwards. */
static void find_soft_move(const struct basin *basin, struct search_core *core, double *move,
                           double *scratch) {
    size_t dim = core->problem.dim;
    const double *origin = history_point(&core->history, basin->row);
    double inwards = 0;
    rng_normals(&core->rng, dim, move);
    for (int round = 0; round < POWER_ITERATIONS; round++) {
        vector_copy(dim, scratch, move);
        if (basin->covariance)
            matrix_apply(dim, dim, basin->covariance, scratch, move);
        for (size_t i = 0; i < dim; i++)
            move[i] *= (core->problem.axes[i].step == 0 || basin->estimate.tentative) &&
                       core->effects[i] != EFFECT_NONE;
        vector_orthonormalize(dim, move, 0, NULL);
    }
    for (size_t i = 0; i < dim; i++)
        inwards += move[i] * (0.5 - origin[i]);
    for (size_t i = 0; i < dim; i++)
        move[i] *= copysign(1, inwards);
}

/* The nearest basin whose mean is better. The tree knows only single samples. */
static bool find_rival(const struct registry *registry, struct row_query query, size_t own,
                       struct row_match *rival) {
    struct row_match matches[MOST_COMPARED];
    double least = query.least_reward;
    query.least_reward -= RIVAL_LUCK * registry->basins[own].noise.reward;
    size_t count = registry_nearest(registry, query, LENGTH(matches), matches);
    for (size_t k = 0; k < count; k++)
        if (matches[k].label != own && registry->basins[matches[k].label].is.reward > least) {
            *rival = matches[k];
            return true;
        }
    return false;
}

/* One step of a parameter, which is then held while finer ones follow by a descent. No single probe
 * can show where they should be. */
static void step_aside(struct descent *descent, const struct axis *axes, size_t i, double side,
                       double *point) {
    descent->now.held_step = held_share * axis_step_size(&axes[i], point[i]);
    point[i] = axis_neighbour(&axes[i], point[i], side > 0 ? 1 : -1);
}

/* Of the parameters that finer ones can follow, the one that differs by most steps; or dim. */
static size_t farthest_stairs(const struct search_problem *problem, const double *from,
                              const double *to) {
    size_t chosen = problem->dim;
    double most = 0;
    for (size_t i = 0; i < problem->dim; i++) {
        double steps = sameness_has_stairs(problem, i)
                           ? fabs(to[i] - from[i]) / axis_step_size(&problem->axes[i], from[i])
                           : 0;
        chosen = steps > most ? i : chosen;
        most = fmax(most, steps);
    }
    return chosen;
}

static void shift_point(size_t dim, double *point, double length, const double *move) {
    /* A bound would swallow its part of the shift. */
    for (size_t i = 0; i < dim; i++)
        point[i] +=
            fabs(point[i] + length * move[i] - 0.5) > 0.5 ? -length * move[i] : length * move[i];
}

static void shift_towards(struct descent *descent, const struct registry *registry,
                          const struct row_match *rival, double *point, double *move) {
    const struct search_problem *problem = &registry->core->problem;
    const double *to = history_point(&registry->core->history, rival->row);
    size_t stairs = farthest_stairs(problem, point, to);
    vector_copy(problem->dim, move, to);
    vector_add(problem->dim, move, -1, point);
    double length = towards_share * vector_orthonormalize(problem->dim, move, 0, NULL);
    /* Only a long shift shows whether noise has left two ties in one flat valley. */
    if (!registry_clearly_better(registry, rival->label, descent->plan.like))
        shift_point(problem->dim, point, length, move);
    else if (stairs < problem->dim)
        step_aside(descent, problem->axes, stairs, move[stairs], point);
    else
        shift_point(problem->dim, point, fmin(length, descent->plan.shift), move);
}

void effects_plan_shift(struct descent *descent, const struct registry *registry) {
    struct search_core *core = registry->core;
    const struct basin *basin = &registry->basins[descent->plan.like];
    size_t dim = core->problem.dim, stairs = regions_next_stairs(registry, descent->plan.like);
    struct row_query query = row_query_near(history_point(&core->history, basin->row));
    struct row_match rival;
    bool noisy = basin->noise.reward > 0 || basin->noise.random;
    query.least_reward = basin->is.reward + (noisy ? 0 : basins_tolerance(basin, basin));
    batch_begin(&descent->batch, STAGE_PROBE);
    double *point = batch_add(&descent->batch), *move = NEW(double, 2 * dim);
    vector_copy(dim, point, query.point);
    if (stairs < dim) {
        step_aside(descent, core->problem.axes, stairs, basin->is.proofs % 2, point);
    } else if (basin->estimate.tentative &&
               find_rival(registry, query, descent->plan.like, &rival)) {
        shift_towards(descent, registry, &rival, point, move);
    } else {
        find_soft_move(basin, core, move, move + dim);
        shift_point(dim, point, descent->plan.shift, move);
    }
    domain_repair(&core->problem, point);
    free(move);
}
