#include "master/search/numerics/trust_step.h"

#include "common/base/memory.h"
#include "master/search/numerics/linalg.h"

#include <lapacke.h>
#include <math.h>

struct active_set {
    const struct trust_problem *problem;
    size_t count, *limits;
    double *compliance; /* 1 / (curvature + damping) */
    double *system, *target, *pushed;
};

static const double *normal_of(const struct active_set *set, size_t member) {
    return set->problem->normals + set->limits[member] * set->problem->dim;
}

/* The multipliers that make every active limit an equality. */
static bool solve_equalities(struct active_set *set) {
    const struct trust_problem *problem = set->problem;
    size_t dim = problem->dim, count = set->count;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < dim; k++)
            set->pushed[k] = set->compliance[k] * normal_of(set, i)[k];
        for (size_t j = i; j < count; j++)
            set->system[i * count + j] = vector_dot(dim, set->pushed, normal_of(set, j));
        set->system[i * count + i] *= 1 + 1e-13;
        set->target[i] =
            -vector_dot(dim, set->pushed, problem->gradient) - problem->room[set->limits[i]];
    }
    return !count || !LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', (int)count, 1, set->system,
                                         (int)count, set->target, (int)count);
}

/* Moves the multipliers towards the target until one reaches zero, and releases that limit.
 * Returns whether they arrived. */
static bool approach_target(struct active_set *set, double *multipliers) {
    double share = 1;
    size_t blocking = set->count;
    for (size_t i = 0; i < set->count; i++) {
        double now = multipliers[set->limits[i]];
        if (set->target[i] < 0 && now / (now - set->target[i]) < share) {
            share = now / (now - set->target[i]);
            blocking = i;
        }
    }
    for (size_t i = 0; i < set->count; i++)
        multipliers[set->limits[i]] += share * (set->target[i] - multipliers[set->limits[i]]);
    if (blocking == set->count)
        return true;
    multipliers[set->limits[blocking]] = 0;
    set->limits[blocking] = set->limits[--set->count];
    return false;
}

static size_t most_broken(const struct trust_problem *problem,
                          const struct trust_solution *solution) {
    size_t worst = problem->n_limits, dim = problem->dim;
    double deepest = 1e-9 * sqrt(vector_dot(dim, solution->step, solution->step));
    for (size_t i = 0; i < problem->n_limits; i++) {
        const double *normal = problem->normals + i * dim;
        double excess = vector_dot(dim, normal, solution->step) - problem->room[i];
        if (excess <= 0 || solution->multipliers[i] > 0)
            continue;
        excess /= sqrt(vector_dot(dim, normal, normal)) + 1e-300;
        if (excess > deepest) {
            deepest = excess;
            worst = i;
        }
    }
    return worst;
}

/* Lawson and Hanson's active-set method on the dual, from the set of the previous damping.
 * Returns the step's length. */
static double solve_damped(struct active_set *set, struct trust_solution *solution) {
    const struct trust_problem *problem = set->problem;
    size_t dim = problem->dim;
    for (size_t k = 0; k < dim; k++)
        set->compliance[k] = 1 / (problem->curvatures[k] + solution->damping);
    for (size_t round = 0; round < 4 * dim + 20; round++) {
        if (!solve_equalities(set))
            break;
        if (!approach_target(set, solution->multipliers))
            continue;
        vector_copy(dim, solution->step, problem->gradient);
        for (size_t i = 0; i < set->count; i++)
            vector_add(dim, solution->step, set->target[i], normal_of(set, i));
        for (size_t k = 0; k < dim; k++)
            solution->step[k] *= -set->compliance[k];
        size_t broken = most_broken(problem, solution);
        if (broken == problem->n_limits)
            return sqrt(vector_dot(dim, solution->step, solution->step));
        if (set->count > dim)
            break;
        set->limits[set->count++] = broken;
    }
    set->count = 0;
    vector_fill(problem->n_limits, solution->multipliers, 0);
    return INFINITY;
}

bool trust_step_solve(const struct trust_problem *problem, struct trust_solution *solution) {
    size_t dim = problem->dim;
    struct active_set set = {.problem = problem, .limits = NEW(size_t, dim + 1)};
    set.compliance = NEW(double, (dim + 4) * (dim + 1));
    set.pushed = set.compliance + dim;
    set.target = set.pushed + dim;
    set.system = set.target + dim + 1;
    vector_fill(problem->n_limits, solution->multipliers, 0);

    double slope = sqrt(vector_dot(dim, problem->gradient, problem->gradient));
    double least = fmax(0, -problem->curvatures[0]);
    double size = fmax(fmax(slope, least), fmax(problem->curvatures[dim - 1], 1e-150));
    /* Bisects the logarithm of the damping beyond `least`, as the length falls with it. */
    double low = 1e-11 * size, high = 1e5 * size;
    solution->damping = least + low;
    double length = solve_damped(&set, solution);
    solution->on_edge = !(length <= 1) || least > low;
    for (int round = 0; !(length <= 1 && (round == 0 || length > 0.95)) && round <= 12; round++) {
        double extra = round < 12 ? sqrt(low) * sqrt(high) : high;
        solution->damping = least + extra;
        length = solve_damped(&set, solution);
        *(length <= 1 ? &high : &low) = extra;
    }
    free(set.limits);
    free(set.compliance);
    return length <= 1;
}
