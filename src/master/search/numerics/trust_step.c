#include "master/search/numerics/trust_step.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <math.h>

/* The damping's range, as shares of the problem's largest number, and the factor between tries. */
static const double least_damping = 1e-13, most_damping = 1e5, damping_factor = 30;
/* A step this long counts as reaching the edge. */
static const double nearly_full = 0.95;
/* As shares of the step: a limit that is broken, and a change that is none. */
static const double broken_share = 1e-9, unmet_share = 1e-5, settled_share = 1e-7;
enum { MOST_DAMPINGS = 30 };

struct active_set {
    const struct trust_problem *problem;
    size_t count, capacity, *limits;
    double *compliance; /* 1 / (curvature + damping) */
    double *lengths;    /* of the normals */
    double *factor;     /* Cholesky's of N diag(compliance) N' + softness; lower, by rows */
    double *forward;    /* its solve with the right-hand side */
    double *target, *pushed;
};

static const double *normal_of(const struct trust_problem *problem, size_t limit) {
    return problem->normals + limit * problem->dim;
}

static void append(struct active_set *set, size_t limit) {
    const struct trust_problem *problem = set->problem;
    size_t dim = problem->dim, count = set->count++;
    double *row = set->factor + count * set->capacity;
    const double *normal = normal_of(problem, limit);
    set->limits[count] = limit;
    for (size_t k = 0; k < dim; k++)
        set->pushed[k] = set->compliance[k] * normal[k];
    for (size_t j = 0; j < count; j++) {
        const double *other = set->factor + j * set->capacity;
        row[j] = (vector_dot(dim, set->pushed, normal_of(problem, set->limits[j])) -
                  vector_dot(j, row, other)) /
                 other[j];
    }
    double diagonal = vector_dot(dim, set->pushed, normal) +
                      (limit < problem->n_soft ? pow(set->lengths[limit], 2) : 0);
    /* A limit that depends on the others gets a tiny pivot, which pushes one of them out. */
    row[count] = sqrt(fmax(diagonal - vector_dot(count, row, row), 1e-14 * diagonal) + 1e-300);
    set->forward[count] = (-vector_dot(dim, set->pushed, problem->gradient) - problem->room[limit] -
                           vector_dot(count, row, set->forward)) /
                          row[count];
}

/* Factors again from this member on, without it if `drop`. */
static void refactor(struct active_set *set, size_t first, bool drop) {
    size_t count = set->count;
    set->count = first;
    for (size_t i = first + drop; i < count; i++)
        append(set, set->limits[i]);
}

/* Moves the multipliers towards those that make every active limit an equality, until one reaches
 * zero, and releases that limit. Returns whether they arrived. */
static bool approach_target(struct active_set *set, double *multipliers) {
    double share = 1;
    size_t blocking = set->count;
    vector_copy(set->count, set->target, set->forward);
    for (size_t i = set->count; i-- > 0;) {
        const double *row = set->factor + i * set->capacity;
        set->target[i] /= row[i];
        vector_add(i, set->target, -set->target[i], row);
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
    refactor(set, blocking, true);
    return false;
}

/* Of the active limits that are hard, or of the inactive ones. Returns n_limits if none is broken
 * by more than the distance. */
static size_t most_broken(const struct active_set *set, const struct trust_solution *solution,
                          bool active, double distance) {
    const struct trust_problem *problem = set->problem;
    size_t worst = problem->n_limits;
    for (size_t i = active ? problem->n_soft : 0; i < problem->n_limits; i++) {
        if ((solution->multipliers[i] > 0) != active)
            continue;
        double excess =
            vector_dot(problem->dim, normal_of(problem, i), solution->step) - problem->room[i];
        if (excess > distance * set->lengths[i]) {
            distance = excess / set->lengths[i];
            worst = i;
        }
    }
    return worst;
}

/* Starts from the active set of the previous damping. Returns the step's length, which is infinite
 * if the limits contradict each other. */
static double solve_damped(struct active_set *set, struct trust_solution *solution) {
    const struct trust_problem *problem = set->problem;
    size_t dim = problem->dim;
    for (size_t k = 0; k < dim; k++)
        set->compliance[k] = 1 / (problem->curvatures[k] + solution->damping);
    refactor(set, 0, false);
    for (size_t round = 0; round < 4 * set->capacity + 20; round++) {
        if (!approach_target(set, solution->multipliers))
            continue;
        vector_copy(dim, solution->step, problem->gradient);
        for (size_t i = 0; i < set->count; i++)
            vector_add(dim, solution->step, set->target[i], normal_of(problem, set->limits[i]));
        for (size_t k = 0; k < dim; k++)
            solution->step[k] *= -set->compliance[k];
        double length = sqrt(vector_dot(dim, solution->step, solution->step));
        size_t broken = most_broken(set, solution, false, broken_share * length + 1e-15);
        if (broken == problem->n_limits &&
            most_broken(set, solution, true, unmet_share * length + 1e-12) == problem->n_limits)
            return length;
        if (broken == problem->n_limits || set->count == set->capacity)
            break;
        append(set, broken);
    }
    set->count = 0;
    vector_fill(problem->n_limits, solution->multipliers, 0);
    return INFINITY;
}

/* The least damping from this one on whose step lies in the ball, if there were no limits. It is
 * Newton's method on 1 / length, which is nearly linear. */
static double damping_without_limits(const struct trust_problem *problem, double damping) {
    for (int round = 0; round < MOST_DAMPINGS; round++) {
        double length2 = 0, slope = 0;
        for (size_t k = 0; k < problem->dim; k++) {
            double curvature = problem->curvatures[k] + damping;
            double part = problem->gradient[k] / curvature;
            length2 += part * part;
            slope += part * part / curvature;
        }
        if (!(length2 > 1))
            break;
        damping += length2 / slope * (sqrt(length2) / ((1 + nearly_full) / 2) - 1);
    }
    return damping;
}

/* The length falls with the damping beyond `least`. It steps from the first guess until the edge is
 * bracketed, and then bisects the logarithm. */
static double search_damping(struct active_set *set, struct trust_solution *solution, double least,
                             double size) {
    const struct trust_problem *problem = set->problem;
    double lowest = least_damping * size, too_long = 0, too_short = INFINITY, before = -1;
    double extra = fmax(damping_without_limits(problem, least + lowest) - least, lowest);
    for (int round = 0;; round++) {
        solution->damping = least + extra;
        double length = solve_damped(set, solution);
        bool settled =
            too_long == 0 && (extra <= lowest || fabs(length - before) <= settled_share * length ||
                              (set->count >= problem->dim && !problem->n_soft));
        if ((length <= 1 && (length > nearly_full || settled || extra == too_short)) ||
            extra > most_damping * size || round > MOST_DAMPINGS)
            return length;
        *(length <= 1 ? &too_short : &too_long) = extra;
        before = length;
        if (isinf(too_short))
            extra = fmax(damping_factor * extra, size / damping_factor);
        else if (too_long == 0)
            extra = fmax(extra / damping_factor, lowest);
        else
            extra = too_short > 1.05 * too_long ? sqrt(too_long) * sqrt(too_short) : too_short;
    }
}

bool trust_step_solve(const struct trust_problem *problem, struct trust_solution *solution) {
    size_t dim = problem->dim, most = dim + problem->n_soft + 2;
    struct active_set set = {.problem = problem, .capacity = most, .limits = NEW(size_t, most)};
    set.compliance = NEW(double, 2 * dim + problem->n_limits + (most + 2) * most);
    set.pushed = set.compliance + dim;
    set.lengths = set.pushed + dim;
    set.forward = set.lengths + problem->n_limits;
    set.target = set.forward + most;
    set.factor = set.target + most;
    for (size_t i = 0; i < problem->n_limits; i++)
        set.lengths[i] =
            sqrt(vector_dot(dim, normal_of(problem, i), normal_of(problem, i))) + 1e-150;
    vector_fill(problem->n_limits, solution->multipliers, 0);

    double slope = sqrt(vector_dot(dim, problem->gradient, problem->gradient));
    double least = 0, size = fmax(slope, problem->n_soft > 0);
    for (size_t k = 0; k < dim; k++) {
        least = fmax(least, -problem->curvatures[k]);
        size = fmax(size, fabs(problem->curvatures[k]));
    }
    double length = search_damping(&set, solution, least, size > 0 ? size : 1);
    solution->on_edge = length > nearly_full || (least > least_damping * size && !set.count);
    free(set.limits);
    free(set.compliance);
    return length <= 1;
}
