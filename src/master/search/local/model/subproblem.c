#include "master/search/local/model/subproblem.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/trust_step.h"

#include <cblas.h>
#include <lapacke.h>

/* Each round costs an eigendecomposition, so there are fewer with many parameters. */
enum { MOST_ROUNDS = 8, LEAST_ROUNDS = 2, ROUNDS_TIMES_DIMENSION = 400, MOST_HALVINGS = 3 };
/* The screens' curvature takes dim^2 calls of them. */
enum { MOST_EXACT_DIMENSION = 40 };
/* It is done once a round moves the point by less than this share of the step. */
static const double settled_share = 3e-3;
/* A step gives up this share of its gain to land inside its constraints, but aims no deeper than
 * the second share of the radius. More is feasible sooner, and converges more slowly. */
static const double margin_gain_share = 0.01, margin_radius_share = 0.01;
/* Margins that do not fit, as in a thin band, shrink by this factor and then to nothing. */
static const double margin_shrink = 30;
/* Active limits get this many times the largest curvature, which hides negative curvature across
 * them and changes nothing along them (the augmented Lagrangian). */
static const double stiffening = 10;
/* A correction is damped by this many times the curvature that the rise shows, so that it crosses
 * the valley and does not slide back along it. */
static const double correction_damping = 10;
enum { MOST_CORRECTIONS = 3 };
static const double group_unit = 30;
static const double on_bound = 1e-9;

static size_t limit_count(const struct local_model *model) {
    return model->n_outputs - model->n_costs + 1;
}

static size_t trial_length(const struct local_model *model) {
    return (model->n_outputs + 1) * (model->dim + 1) + 4 * model->dim + 2 * limit_count(model) +
           multiplier_count(&model->core->history);
}

void trial_init(struct trial *trial, const struct local_model *model) {
    *trial = (struct trial){.point = NEW(double, trial_length(model))};
    trial->white = trial->point + model->dim;
    trial->holds = trial->white + model->dim;
    trial->prediction.cost_gradient = trial->holds + model->dim;
    trial->multipliers = trial->prediction.cost_gradient + model->dim;
    trial->margins = trial->multipliers + multiplier_count(&model->core->history);
    trial->free_slopes = trial->margins + limit_count(model);
    trial->prediction.outputs = trial->free_slopes + limit_count(model);
    trial->prediction.gradients = trial->prediction.outputs + model->n_outputs + 1;
}

void trial_free(struct trial *trial) {
    free(trial->point);
}

void trial_copy(struct trial *trial, const struct trial *source, const struct local_model *model) {
    vector_copy(trial_length(model), trial->point, source->point);
    trial->prediction.cost = source->prediction.cost;
    trial->damping = source->damping;
    trial->on_edge = source->on_edge;
    trial->blocked = source->blocked;
}

double trial_binding(const struct trial *trial, const struct local_model *model, size_t index,
                     double *normal, double *excess) {
    size_t limits = limit_count(model), dim = model->dim;
    if (!(trial->multipliers[index] > 0))
        return 0;
    if (index < limits) {
        vector_copy(dim, normal, trial_normal(trial, model, index));
        *excess = trial_excesses(trial, model)[index] + trial->margins[index];
        return trial->multipliers[index];
    }
    size_t term = index - limits,
           leader = local_model_leader(model, trial->multipliers + limits, term);
    vector_copy(dim, normal, trial->prediction.gradients + term * dim);
    vector_add(dim, normal, -1, trial->prediction.gradients + leader * dim);
    *excess = trial->prediction.outputs[term] - trial->prediction.outputs[leader];
    return term == leader ? 0 : trial->multipliers[index];
}

void subproblem_evaluate(const struct subproblem *problem, struct trial *trial) {
    struct local_model *model = problem->model;
    size_t dim = model->dim, n_screens = model->core->problem.n_screens, last = model->n_outputs;
    double *outputs = trial->prediction.outputs, *gradients = trial->prediction.gradients;
    local_model_whiten(model, trial->point, trial->white);
    local_model_predict(model, trial->white, &trial->prediction);
    if (n_screens) {
        double *slopes = gradients + (last - n_screens) * dim;
        domain_screen_slopes(&model->core->problem, trial->point, outputs + last - n_screens,
                             slopes);
        cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit,
                    (int)n_screens, (int)dim, 1, model->unwhiten, (int)dim, slopes, (int)dim);
    }
    vector_fill(dim, gradients + last * dim, 0);
    outputs[last] = problem->rim->active
                        ? rim_excess(problem->rim, dim, trial->white, gradients + last * dim)
                        : -1;
}

/* One solve. A whitened point is origin + radius * sum_k s_k directions_k, where s is the step of a
 * trust_problem whose limits are the subproblem's, the upper bounds, the lower bounds and the
 * terms of groups. The groups' variables follow the free parameters. */
struct rounds {
    const struct subproblem *problem;
    struct local_model *model;
    size_t dim, n_free, n_limits, n_terms, *free_axes;
    double *basis;  /* n_free x dim, orthonormal; NULL if all parameters are free */
    double *origin; /* whitened */
    double *hessian, *directions, *gradient, *curvatures, *normals, *room, *offset, *pull, *normal;
    double *weights; /* of the limits, in the merit that picks the best round */
    struct trust_problem quadratic;
    struct trust_solution solution;
};

static void rounds_init(struct rounds *rounds, const struct subproblem *problem, const bool *pinned,
                        struct trial *trial) {
    struct local_model *model = problem->model;
    size_t dim = model->dim, limits = limit_count(model),
           n_terms = model->groups ? model->n_costs : 0;
    size_t n_groups = n_terms ? model->groups[n_terms - 1] + 1 : 0;
    size_t all = limits + 2 * dim + n_terms, width = dim + n_groups;
    *rounds =
        (struct rounds){problem, model, dim, 0, limits, n_terms, .free_axes = NEW(size_t, dim)};
    rounds->origin = NEW(double, (4 + 2 * dim) * dim + (3 + all) * width + 2 * all + limits);
    rounds->offset = rounds->origin + dim;
    rounds->pull = rounds->offset + dim;
    rounds->normal = rounds->pull + dim;
    rounds->hessian = rounds->normal + dim;
    rounds->directions = rounds->hessian + dim * dim;
    rounds->gradient = rounds->directions + dim * dim;
    rounds->curvatures = rounds->gradient + width;
    rounds->solution.step = rounds->curvatures + width;
    rounds->normals = rounds->solution.step + width;
    rounds->room = rounds->normals + all * width;
    rounds->solution.multipliers = rounds->room + all;
    rounds->weights = rounds->solution.multipliers + all;
    for (size_t i = 0; i < dim; i++)
        if (!pinned || !pinned[i])
            rounds->free_axes[rounds->n_free++] = i;
    rounds->quadratic = (struct trust_problem){rounds->n_free + n_groups,
                                               0,
                                               rounds->gradient,
                                               rounds->curvatures,
                                               rounds->normals,
                                               rounds->room,
                                               0};
    if (rounds->n_free == dim)
        return;
    rounds->basis = NEW(double, dim *dim);
    local_model_whiten(model, trial->point, rounds->origin);
    for (size_t k = 0; k < rounds->n_free; k++) {
        double *row = rounds->basis + k * dim;
        cblas_dcopy((int)dim, model->whiten + rounds->free_axes[k], (int)dim, row, 1);
        vector_orthonormalize(dim, row, k, rounds->basis);
        vector_add(dim, rounds->origin, -vector_dot(dim, rounds->origin, row), row);
    }
}

static void rounds_free(struct rounds *rounds) {
    free(rounds->free_axes);
    free(rounds->basis);
    free(rounds->origin);
}

/* Moves the trial's free parameters to this whitened point, and predicts there. */
static void move_to(struct rounds *rounds, const double *white, struct trial *trial) {
    local_model_unwhiten(rounds->model, white, rounds->pull);
    for (size_t k = 0; k < rounds->n_free; k++) {
        size_t i = rounds->free_axes[k];
        double value = clamp(rounds->pull[i], 0, 1);
        bool held = trial->holds[i] != 0 && fmin(value, 1 - value) < on_bound;
        trial->point[i] = held ? round(value) : value;
    }
    subproblem_evaluate(rounds->problem, trial);
}

/* Adds stiffness * (distance beyond the limit)^2 / 2 to the quadratic around the trial. */
static void stiffen(struct rounds *rounds, const double *normal, double excess, double stiffness) {
    double length2 = vector_dot(rounds->dim, normal, normal);
    if (!(length2 > 0))
        return;
    matrix_add_outer(rounds->dim, rounds->hessian, stiffness / length2, normal);
    vector_add(rounds->dim, rounds->pull, stiffness * excess / length2, normal);
}

/* Samples that all lie on a screen's edge say nothing of its curvature, so that is worked out. */
static void find_hessian(struct rounds *rounds, const struct trial *trial) {
    struct local_model *model = rounds->model;
    const struct search_problem *problem = &model->core->problem;
    size_t count = multiplier_count(&model->core->history);
    int dim = (int)rounds->dim;
    double *multipliers = memory_clone(trial->multipliers, count, sizeof(double));
    double *of_screens = multipliers + problem->n_constraints, *exact = rounds->directions;
    bool affordable =
        rounds->dim <= MOST_EXACT_DIMENSION && excess_sum(problem->n_screens, of_screens) > 0;
    if (affordable) {
        domain_screen_hessian(problem, trial->point, of_screens, exact);
        cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, dim, dim, 1,
                    model->unwhiten, dim, exact, dim);
        cblas_dtrmm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, dim, dim, 1,
                    model->unwhiten, dim, exact, dim);
        vector_fill(problem->n_screens, of_screens, 0);
    }
    local_model_hessian(model, &trial->prediction, multipliers, rounds->hessian);
    vector_add(affordable ? rounds->dim * rounds->dim : 0, rounds->hessian, 1, exact);
    free(multipliers);
}

/* The Lagrangian's Hessian at the trial, and in `pull` the cost's gradient. */
static void expand(struct rounds *rounds, const struct trial *trial) {
    struct local_model *model = rounds->model;
    const struct rim *rim = rounds->problem->rim;
    size_t dim = rounds->dim;
    find_hessian(rounds, trial);
    for (size_t i = 0; i < dim && rim->active; i++)
        rounds->hessian[i * dim + i] +=
            2 * trial->multipliers[rounds->n_limits - 1] * rim->coefficients[dim];
    vector_copy(dim, rounds->pull, trial->prediction.cost_gradient);
    double stiffness = stiffening * vector_length(dim * dim, rounds->hessian);
    double excess = 0;
    for (size_t j = 0; j < rounds->n_limits + rounds->n_terms; j++)
        if (trial_binding(trial, model, j, rounds->normal, &excess) > 0)
            stiffen(rounds, rounds->normal, excess, stiffness);
    for (size_t i = 0; i < dim; i++)
        if (trial->holds[i] != 0)
            stiffen(rounds, model->unwhiten + i * dim, 0, stiffness);
}

/* The Hessian's eigenvectors within the free parameters. */
static void decompose(struct rounds *rounds) {
    int dim = (int)rounds->dim, n_free = (int)rounds->n_free;
    if (!rounds->basis) {
        vector_copy(rounds->dim * rounds->dim, rounds->directions, rounds->hessian);
        matrix_eigen(rounds->dim, rounds->directions, rounds->curvatures);
        return;
    }
    double *reduced = rounds->normals;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n_free, dim, dim, 1, rounds->basis, dim,
                rounds->hessian, dim, 0, rounds->directions, dim);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n_free, n_free, dim, 1, rounds->directions,
                dim, rounds->basis, dim, 0, reduced, n_free);
    matrix_eigen(rounds->n_free, reduced, rounds->curvatures);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n_free, dim, n_free, 1, reduced, n_free,
                rounds->basis, dim, 0, rounds->directions, dim);
}

/* Writes the normals of these whitened gradients, from this limit on. */
static void project(struct rounds *rounds, size_t first, size_t count, const double *gradients,
                    double sign) {
    int dim = (int)rounds->dim, width = (int)rounds->quadratic.dim;
    double *normals = rounds->normals + first * rounds->quadratic.dim;
    vector_fill(count * rounds->quadratic.dim, normals, 0);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)rounds->n_free, dim,
                sign * rounds->problem->radius, gradients, dim, rounds->directions, dim, 0, normals,
                width);
}

/* A group's variable counts from its largest term at the trial, in a unit so large that it takes
 * next to none of the ball. Its curvature only keeps the dual problem well scaled. */
static void add_groups(struct rounds *rounds, const struct trial *trial) {
    const struct local_model *model = rounds->model;
    const double *terms = trial->prediction.outputs, *gradients = trial->prediction.gradients;
    size_t first = rounds->n_limits + 2 * rounds->n_free, width = rounds->quadratic.dim;
    double *units = rounds->gradient + rounds->n_free,
           scale = group_unit * sqrt((double)(width - rounds->n_free));
    project(rounds, first, rounds->n_terms, gradients, 1);
    vector_fill(width - rounds->n_free, units, 1e-100);
    for (size_t k = 0; k < rounds->n_terms; k++)
        units[model->groups[k]] =
            fmax(units[model->groups[k]],
                 scale * vector_length(width, rounds->normals + (first + k) * width));
    vector_copy(width - rounds->n_free, rounds->curvatures + rounds->n_free, units);
    for (size_t k = 0; k < rounds->n_terms; k++) {
        rounds->normals[(first + k) * width + rounds->n_free + model->groups[k]] =
            -units[model->groups[k]];
        rounds->room[first + k] =
            terms[local_model_leader(model, terms, k)] - terms[k] -
            vector_dot(rounds->dim, gradients + k * rounds->dim, rounds->offset);
    }
}

/* Sets up the trust problem around the trial, but for the room of its limits. The first round of
 * a free solve is at the centre, where the fit has done the work. */
static void linearize(struct rounds *rounds, const struct trial *trial, bool at_centre) {
    const struct local_model *model = rounds->model;
    size_t dim = rounds->dim, n_free = rounds->n_free, limits = rounds->n_limits;
    double radius = rounds->problem->radius;
    vector_copy(dim, rounds->offset, rounds->origin);
    vector_add(dim, rounds->offset, -1, trial->white);
    if (at_centre) {
        vector_copy(dim, rounds->pull, trial->prediction.cost_gradient);
        vector_copy(dim * dim, rounds->directions, model->directions);
        vector_copy(dim, rounds->curvatures, model->curvatures);
    } else {
        expand(rounds, trial);
        decompose(rounds);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)dim, (int)dim, 1, rounds->hessian, (int)dim,
                    rounds->offset, 1, 1, rounds->pull, 1);
    }
    for (size_t k = 0; k < n_free; k++) {
        rounds->gradient[k] = radius * vector_dot(dim, rounds->directions + k * dim, rounds->pull);
        rounds->curvatures[k] *= radius * radius;
        vector_copy(dim, rounds->hessian + k * dim, model->unwhiten + rounds->free_axes[k] * dim);
    }
    project(rounds, 0, limits, trial_normal(trial, model, 0), 1);
    project(rounds, limits, n_free, rounds->hessian, 1);
    project(rounds, limits + n_free, n_free, rounds->hessian, -1);
    if (rounds->n_terms)
        add_groups(rounds, trial);
    local_model_unwhiten(model, rounds->origin, rounds->pull);
    for (size_t k = 0; k < n_free; k++) {
        rounds->room[limits + k] = 1 - rounds->pull[rounds->free_axes[k]];
        rounds->room[limits + n_free + k] = rounds->pull[rounds->free_axes[k]];
    }
}

static void set_margins(const struct rounds *rounds, struct trial *trial, double share) {
    const struct subproblem *problem = rounds->problem;
    double active = 0,
           cost = fmax(problem->precision, margin_gain_share * fabs(trial->prediction.cost));
    for (size_t j = 0; j < rounds->n_limits; j++)
        active += trial->multipliers[j] > 0;
    for (size_t j = 0; j + 1 < rounds->n_limits; j++) {
        double deepest = margin_radius_share * problem->radius *
                         vector_length(rounds->dim, trial_normal(trial, rounds->model, j));
        double margin =
            trial->multipliers[j] > 0 ? fmin(cost / trial->multipliers[j] / active, deepest) : 0;
        trial->margins[j] = share * (margin + noise_margin(problem->noise, j));
    }
}

static bool solve_with_margins(struct rounds *rounds, struct trial *trial, double share) {
    set_margins(rounds, trial, share);
    for (size_t j = 0; j < rounds->n_limits; j++)
        rounds->room[j] =
            -trial_excesses(trial, rounds->model)[j] - trial->margins[j] -
            vector_dot(rounds->dim, trial_normal(trial, rounds->model, j), rounds->offset);
    return trust_step_solve(&rounds->quadratic, &rounds->solution);
}

/* Leaves the solution's whitened point in `offset`. Where the limits are out of reach it minimises
 * the sum of the squared distances to them. */
static bool solve_round(struct rounds *rounds, struct trial *trial) {
    const struct trust_solution *solution = &rounds->solution;
    size_t limits = rounds->n_limits, n_free = rounds->n_free;
    double radius = rounds->problem->radius;
    rounds->quadratic.n_soft = 0;
    rounds->quadratic.n_limits = limits + 2 * n_free + rounds->n_terms;
    trial->blocked = !solve_with_margins(rounds, trial, 1) &&
                     (!(excess_sum(limits, trial->margins) > 0) ||
                      (!solve_with_margins(rounds, trial, 1 / margin_shrink) &&
                       !solve_with_margins(rounds, trial, 0)));
    if (trial->blocked) {
        vector_fill(rounds->quadratic.dim, rounds->gradient, 0);
        vector_fill(rounds->quadratic.dim, rounds->curvatures, 0);
        rounds->quadratic.n_limits -= rounds->n_terms;
        rounds->quadratic.n_soft = limits;
        if (!solve_with_margins(rounds, trial, 0))
            return false;
        vector_fill(rounds->quadratic.n_limits + rounds->n_terms, rounds->solution.multipliers, 0);
    }
    for (size_t j = 0; j < limits; j++) {
        trial->free_slopes[j] =
            vector_length(n_free, rounds->normals + j * rounds->quadratic.dim) / radius;
        trial->multipliers[j] = solution->multipliers[j];
        rounds->weights[j] = fmax(rounds->weights[j], 2 * trial->multipliers[j]);
    }
    for (size_t k = 0; k < n_free; k++)
        trial->holds[rounds->free_axes[k]] =
            solution->multipliers[limits + k] + solution->multipliers[limits + n_free + k];
    vector_copy(rounds->n_terms, trial->multipliers + limits,
                solution->multipliers + limits + 2 * n_free);
    trial->damping = solution->damping / (radius * radius);
    trial->on_edge = solution->on_edge;
    vector_copy(rounds->dim, rounds->offset, rounds->origin);
    for (size_t k = 0; k < n_free; k++)
        vector_add(rounds->dim, rounds->offset, radius * solution->step[k],
                   rounds->directions + k * rounds->dim);
    return true;
}

static double merit_of(const struct rounds *rounds, const struct trial *trial, bool blocked) {
    double merit = blocked ? 0 : trial->prediction.cost;
    for (size_t j = 0; j < rounds->n_limits; j++) {
        double excess = fmax(trial_excesses(trial, rounds->model)[j], 0);
        if (excess > 0 && blocked)
            merit +=
                pow(excess / vector_length(rounds->dim, trial_normal(trial, rounds->model, j)), 2);
        else if (excess > 0)
            merit += rounds->weights[j] * excess;
    }
    return merit;
}

/* A straight move leaves a fit's curved valley. Damped Gauss-Newton steps lead back to its floor,
 * as geodesic acceleration does to second order (Transtrum and Sethna 2012). */
static void return_to_valley(struct rounds *rounds, struct trial *trial, double cost_before) {
    size_t dim = rounds->dim;
    struct prediction *prediction = &trial->prediction;
    double *from = NEW(double, 2 * dim), *to = from + dim;
    for (int k = 0; k < MOST_CORRECTIONS && prediction->cost > cost_before; k++) {
        double cost = prediction->cost;
        vector_copy(dim, from, trial->white);
        matrix_set_identity(dim, rounds->hessian,
                            correction_damping * (cost - cost_before) /
                                (vector_dot(dim, from, from) + 1e-300));
        local_model_add_gauss_newton(rounds->model, prediction, rounds->hessian);
        vector_copy(dim, to, prediction->cost_gradient);
        if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', (int)dim, 1, rounds->hessian, (int)dim, to,
                               (int)dim))
            break;
        for (size_t i = 0; i < dim; i++)
            to[i] = from[i] - to[i];
        move_to(rounds, to, trial);
        if (!(prediction->cost < cost)) {
            move_to(rounds, from, trial);
            break;
        }
    }
    free(from);
}

/* Mends a round that has raised the cost: by a return to the valley, or else by halving its move.
 */
static void backtrack(struct rounds *rounds, const double *before, double cost_before,
                      struct trial *trial) {
    bool curved = !local_model_is_quadratic(rounds->model) && !rounds->basis;
    for (int halvings = 0; trial->prediction.cost > cost_before; halvings++) {
        if (curved)
            return_to_valley(rounds, trial, cost_before);
        if (halvings == MOST_HALVINGS || trial->prediction.cost <= cost_before)
            return;
        for (size_t i = 0; i < rounds->dim; i++)
            rounds->offset[i] = (rounds->offset[i] + before[i]) / 2;
        move_to(rounds, rounds->offset, trial);
    }
}

/* Full steps are taken while limits are in play, as a line search would crawl along a curved one
 * (the Maratos effect). The best round is kept in case they do not settle. */
static void run_rounds(struct rounds *rounds, struct trial *trial, struct trial *best) {
    struct local_model *model = rounds->model;
    size_t dim = rounds->dim;
    int most = (int)clamp(ROUNDS_TIMES_DIMENSION / (double)dim, LEAST_ROUNDS, MOST_ROUNDS);
    double *before = NEW(double, dim);
    for (int round = 0; round < most; round++) {
        vector_copy(dim, before, trial->white);
        double cost = trial->prediction.cost;
        linearize(rounds, trial, round == 0 && !rounds->basis);
        if (!solve_round(rounds, trial))
            break;
        move_to(rounds, rounds->offset, trial);
        bool limited = trial->blocked || rounds->n_terms ||
                       excess_sum(rounds->n_limits, rounds->weights) > 0 ||
                       excess_sum(rounds->n_limits, trial_excesses(trial, model)) > 0;
        if (!limited)
            backtrack(rounds, before, cost, trial);
        bool settled = vector_distance2(dim, before, trial->white) <=
                       pow(settled_share, 2) * vector_dot(dim, trial->white, trial->white);
        if (round == 0 || (settled && limited) ||
            merit_of(rounds, trial, trial->blocked) < merit_of(rounds, best, trial->blocked))
            trial_copy(best, trial, model);
        bool quadratic = !limited && local_model_is_quadratic(model) &&
                         (rounds->curvatures[0] >= 0 || !(excess_sum(dim, trial->holds) > 0));
        if (settled || quadratic)
            break;
    }
    free(before);
}

void subproblem_solve(const struct subproblem *problem, const bool *pinned, struct trial *trial) {
    struct local_model *model = problem->model;
    struct rounds rounds;
    struct trial best;
    rounds_init(&rounds, problem, pinned, trial);
    vector_fill(model->dim, trial->holds, 0);
    vector_fill(multiplier_count(&model->core->history), trial->multipliers, 0);
    vector_fill(rounds.n_limits, trial->margins, 0);
    vector_fill(rounds.n_limits, trial->free_slopes, 0);
    if (rounds.basis)
        move_to(&rounds, rounds.origin, trial);
    else
        subproblem_evaluate(problem, trial);
    trial->damping = trial->on_edge = 0;
    trial->blocked = excess_sum(rounds.n_limits, trial_excesses(trial, model)) > 0;
    if (rounds.n_free) {
        trial_init(&best, model);
        trial_copy(&best, trial, model);
        run_rounds(&rounds, trial, &best);
        trial_copy(trial, &best, model);
        trial_free(&best);
    }
    rounds_free(&rounds);
}
