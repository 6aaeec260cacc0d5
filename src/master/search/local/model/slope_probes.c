#include "master/search/local/model/slope_probes.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"

#include <cblas.h>
#include <lapacke.h>

/* A limit holds for sure if it is pressed by this many standard deviations of the slope. */
static const double sure_hold = 3;
/* Steps below this share of a unit count as continuous, and those beyond the second number of radii
 * are not probed. */
static const double fine_step = 0.1, farthest_step = 4;
/* A probe of one step leaves this much variance in its slope, for each parameter. */
static const double step_variance = 10;

void slope_probes_init(struct slope_probes *probes, size_t dim) {
    *probes = (struct slope_probes){dim, NEW(double, 5 * dim * dim), .useful = NEW(bool, dim)};
    probes->white = probes->moves + dim * dim;
    probes->covariance = probes->white + dim * dim;
}

void slope_probes_free(struct slope_probes *probes) {
    free(probes->moves);
    free(probes->useful);
}

/* The columns of the metric's inverse Cholesky factor are orthonormal in it. */
static void find_directions(struct slope_probes *probes, const struct local_model *model) {
    const struct neighbourhood *near = model->near;
    const double *centre = history_point(&model->core->history, near->centre);
    size_t dim = probes->dim;
    int order = (int)dim;
    bool *coupled = probes->useful;
    for (size_t i = 0; i < dim; i++) {
        coupled[i] = centre[i] > 0 && centre[i] < 1 &&
                     axis_step_size(&model->core->problem.axes[i], centre[i]) *
                             sqrt(near->metric[i * dim + i]) <
                         fine_step * near->fitted.unit;
        for (size_t j = 0; j < dim; j++)
            probes->moves[i * dim + j] = i == j || (j < i && coupled[i] && coupled[j])
                                             ? near->metric[i * dim + j] / pow(near->fitted.unit, 2)
                                             : 0;
    }
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', order, probes->moves, order) ||
        LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', order, probes->moves, order))
        matrix_set_identity(dim, probes->moves, near->fitted.unit);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, order, order, order, 1, probes->moves,
                order, model->whiten, order, 0, probes->white, order);
}

/* product = rows * matrix * rows' */
static void sandwich(const struct slope_probes *probes, const double *rows, const double *matrix,
                     double *product) {
    int order = (int)probes->dim;
    double *half = probes->covariance + probes->dim * probes->dim;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, order, order, order, 1, rows, order,
                matrix, order, 0, half, order);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, order, order, order, 1, half, order, rows,
                order, 0, product, order);
}

static bool is_pressed(const struct local_model *model, const struct trial *trial) {
    return excess_sum(multiplier_count(&model->core->history), trial->multipliers) > 0;
}

/* The slope across a limit that surely holds gains nothing. So this returns the directions without
 * their parts along such normals, and along the parameters that cannot move meanwhile. */
static const double *along_limits(struct slope_probes *probes, const struct subproblem *problem,
                                  const struct trial *trial, double signal) {
    const struct local_model *model = problem->model;
    size_t dim = probes->dim, count = 0;
    double *normals = probes->covariance, *doubts = normals + dim * dim, *rows = doubts + dim * dim;
    if (!is_pressed(model, trial))
        return probes->white;
    for (size_t i = 0; i < dim; i++) {
        vector_copy(dim, normals + count * dim, model->unwhiten + i * dim);
        double step = axis_step_size(&model->core->problem.axes[i], trial->point[i]);
        if (step > problem->radius * vector_length(dim, normals + count * dim) ||
            trial->holds[i] > 0 ||
            (step > 0 &&
             step * sqrt(model->near->metric[i * dim + i]) > model->near->fitted.unit)) {
            vector_orthonormalize(dim, normals + count * dim, count, normals);
            count++;
        }
    }
    size_t fixed = count;
    for (size_t j = 0; j < multiplier_count(&model->core->history) && count < dim; j++) {
        double *normal = normals + count * dim, excess = 0;
        double hold = trial_binding(trial, model, j, normal, &excess);
        if (hold == 0)
            continue;
        hold *= vector_orthonormalize(dim, normal, count, normals);
        matrix_apply(dim, dim, model->covariance, normal, doubts);
        count += hold > sure_hold * signal * sqrt(fmax(vector_dot(dim, normal, doubts), 0));
    }
    vector_copy(dim * dim, rows, probes->white);
    const double *centre = history_point(&model->core->history, model->near->centre);
    for (size_t i = 0; i < dim && count > fixed; i++) {
        /* Whether a bound holds is judged by its own direction. */
        bool on_bound = centre[i] == 0 || centre[i] == 1;
        for (const double *normal = normals; normal < normals + count * dim && !on_bound;
             normal += dim)
            vector_add(dim, rows + i * dim, -vector_dot(dim, rows + i * dim, normal), normal);
    }
    return rows;
}

double slope_probes_assess(struct slope_probes *probes, const struct subproblem *problem,
                           const struct trial *trial) {
    const struct local_model *model = problem->model;
    const struct search_core *core = model->core;
    const double *centre = history_point(&core->history, model->near->centre);
    size_t dim = probes->dim;
    double signal = model->near->fitted.signal * pow(model->near->fitted.unit, 2);
    double *curvatures = NEW(double, dim), gain = 0, variance = 0;
    find_directions(probes, model);
    const double *rows = along_limits(probes, problem, trial, signal);
    sandwich(probes, rows, model->hessian, probes->covariance);
    for (size_t i = 0; i < dim; i++)
        curvatures[i] = fmax(probes->covariance[i * dim + i] + trial->damping, 0);
    sandwich(probes, rows, model->covariance, probes->covariance);
    for (size_t i = 0; i < dim; i++) {
        double move = probes->moves[i * dim + i], unsure = fmax(probes->covariance[i * dim + i], 0);
        double step = axis_step_size(&core->problem.axes[i], centre[i]) / move;
        double doubt = signal * sqrt(unsure);
        bool held =
            (centre[i] == 0 || centre[i] == 1) && trial->holds[i] * move > sure_hold * doubt;
        probes->useful[i] = !held && unsure >= step_variance * step * step * (double)dim &&
                            step <= farthest_step * problem->radius;
        if (probes->useful[i]) {
            variance += doubt * doubt;
            gain += doubt * doubt / (2 * curvatures[i] + 1e-300);
        }
    }
    free(curvatures);
    return fmin(gain, sqrt(variance) * problem->radius);
}

/* How much of a move from the centre is lost to the bounds and the screens. */
static double place_probe(const struct search_core *core, const double *centre, const double *move,
                          double length, double *point) {
    const struct search_problem *problem = &core->problem;
    size_t dim = problem->dim, main = 0;
    double lost = 0;
    for (size_t i = 0; i < dim; i++) {
        point[i] = centre[i] + length * move[i];
        main = fabs(move[i]) > fabs(move[main]) ? i : main;
    }
    const struct axis *axis = &problem->axes[main];
    if (axis->step > 0 && axis_neighbour(axis, point[main], 0) == centre[main])
        point[main] = axis_neighbour(axis, centre[main], length * move[main] > 0 ? 1 : -1);
    bool allowed = domain_repair(problem, point);
    for (size_t i = 0; i < dim; i++)
        lost += pow(point[i] - centre[i] - length * move[i], 2);
    return allowed && vector_distance2(dim, point, centre) > 0 ? lost : INFINITY;
}

/* To the given side unless less is lost on the other. Adds nothing if both are barred. */
static void add_probe(struct search_core *core, const double *centre, const double *move,
                      double length, struct batch *batch) {
    double *point = batch_add(batch), other = place_probe(core, centre, move, -length, point);
    double lost = place_probe(core, centre, move, length, point);
    if (lost > other + 1e-6 * length * length * vector_dot(batch->dim, move, move))
        lost = place_probe(core, centre, move, -length, point);
    batch->count -= isinf(lost);
}

static double random_side(struct search_core *core) {
    return rng_bits(&core->rng) % 2 ? 1 : -1;
}

/* Pivoted Cholesky: each probe takes the direction that is least known after the earlier ones. */
void slope_probes_choose(struct slope_probes *probes, const struct subproblem *problem,
                         const double *centre, double length, double least_variance, size_t most,
                         struct batch *batch) {
    struct search_core *core = problem->model->core;
    size_t dim = probes->dim;
    double *covariance = probes->covariance, *column = covariance + dim * dim;
    while (batch->count < most) {
        size_t chosen = dim;
        double largest = least_variance;
        for (size_t i = 0; i < dim; i++)
            if (probes->useful[i] && covariance[i * dim + i] > largest) {
                largest = covariance[i * dim + i];
                chosen = i;
            }
        if (chosen == dim)
            return;
        double side = problem->rim->active ? -vector_dot(dim, problem->rim->coefficients,
                                                         probes->white + chosen * dim)
                                           : random_side(core);
        add_probe(core, centre, probes->moves + chosen * dim, copysign(length, side), batch);
        probes->useful[chosen] = false;
        vector_copy(dim, column, covariance + chosen * dim);
        matrix_add_outer(dim, covariance, -1 / largest, column);
    }
}

void slope_probes_along(struct search_core *core, const double *centre, size_t axis, double length,
                        struct batch *batch) {
    double *move = NEW(double, core->problem.dim);
    move[axis] = 1;
    add_probe(core, centre, move, random_side(core) * length, batch);
    free(move);
}
