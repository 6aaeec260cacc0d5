#include "master/search/descent/shift.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/check.h"
#include "master/search/basins/proof.h"
#include "master/search/basins/sameness.h"
#include "master/search/core/domain.h"

/* Steps of at least this share of the one that was taken are held with it. */
static const double held_share = 0.5, stairs_growth = 1.5;
/* A start that fails, as beyond a rim, is moved at random this many times. */
enum { POWER_ITERATIONS = 4, MOST_SHIFTS = 5 };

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

/* One step of a parameter, which is then held while finer ones follow by a descent. No single probe
 * can show where they should be. */
static void step_aside(struct descent *descent, const struct axis *axes, size_t i, double side,
                       double *point) {
    descent->now.held_step = held_share * axis_step_size(&axes[i], point[i]);
    point[i] = axis_neighbour(&axes[i], point[i], side > 0 ? 1 : -1);
}

/* Of the parameters that finer ones can follow, or of all on a pure lattice, the one that differs
 * by most steps; or dim. */
static size_t farthest_stairs(const struct search_problem *problem, const double *from,
                              const double *to) {
    size_t chosen = problem->dim;
    double most = 0;
    bool pure_lattice = domain_is_finite(problem);
    for (size_t i = 0; i < problem->dim; i++) {
        double steps = pure_lattice || sameness_has_stairs(problem, i)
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

/* Takes at least one step on this axis. The screens may push it back, so it goes farther until they
 * do not. */
static void shift_over_stairs(struct descent *descent, const struct search_problem *problem,
                              size_t stairs, double length, const double *move, double *point) {
    double *from = memory_clone(point, problem->dim, sizeof(double));
    bool moved = false;
    for (int tries = 0; tries < MOST_SHIFTS && !moved; tries++) {
        vector_copy(problem->dim, point, from);
        shift_point(problem->dim, point, length * pow(stairs_growth, tries), move);
        double shifted = axis_neighbour(&problem->axes[stairs], point[stairs], 0);
        point[stairs] = from[stairs];
        step_aside(descent, problem->axes, stairs, move[stairs], point);
        point[stairs] = shifted == from[stairs] ? point[stairs] : shifted;
        moved = domain_repair(problem, point) &&
                axis_neighbour(&problem->axes[stairs], point[stairs], 0) != from[stairs];
    }
    free(from);
}

static void shift_towards(struct descent *descent, const struct registry *registry,
                          const struct row_match *rival, double *point, double *move) {
    struct search_core *core = registry->core;
    const double *to = history_point(&core->history, rival->row);
    size_t dim = core->problem.dim, stairs = farthest_stairs(&core->problem, point, to);
    double length = proof_shift(registry, descent->plan.like, rival);
    descent->now.rival_gap = sqrt(rival->distance2);
    for (size_t i = 0; i < dim; i++)
        move[i] = core->effects[i] == EFFECT_NONE ? 0 : to[i] - point[i];
    vector_orthonormalize(dim, move, 0, NULL);
    if (stairs < dim) {
        shift_over_stairs(descent, &core->problem, stairs, length, move, point);
    } else {
        descent->plan.radius = fmin(descent->plan.radius, length);
        shift_point(dim, point, length, move);
    }
    rng_normals(&core->rng, dim, move);
    if (descent->now.shifts > 1)
        shift_point(dim, point, length / sqrt((double)dim), move);
}

bool shift_plan(struct descent *descent, const struct registry *registry) {
    struct search_core *core = registry->core;
    size_t dim = core->problem.dim, index = descent->plan.like;
    size_t stairs = descent->plan.check == CHECK_STAIRS ? proof_next_stairs(registry, index) : dim;
    const struct basin *basin = &registry->basins[index];
    struct row_match rival;
    if (descent->now.shifts++ == MOST_SHIFTS)
        return false;
    batch_begin_test(&descent->batch);
    double *point = batch_add(&descent->batch), *move = NEW(double, 2 * dim);
    vector_copy(dim, point, history_point(&core->history, basin->row));
    if (stairs < dim) {
        step_aside(descent, core->problem.axes, stairs, basin->proof.stairs % 2, point);
    } else if (descent->plan.check == CHECK_PROOF && proof_find_rival(registry, index, &rival)) {
        shift_towards(descent, registry, &rival, point, move);
    } else {
        find_soft_move(basin, core, move, move + dim);
        shift_point(dim, point, check_shift(registry, index, descent->plan.check), move);
    }
    domain_repair(&core->problem, point);
    free(move);
    return true;
}
