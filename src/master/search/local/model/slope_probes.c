#include "master/search/local/model/slope_probes.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

#include <cblas.h>
#include <lapacke.h>

void slope_probes_init(struct slope_probes *probes, size_t dim) {
    *probes = (struct slope_probes){.dim = dim, .moves = NEW(double, 4 * dim * dim + dim)};
    probes->white = probes->moves + dim * dim;
    probes->covariance = probes->white + dim * dim;
    probes->least = probes->covariance + 2 * dim * dim;
}

void slope_probes_free(struct slope_probes *probes) {
    free(probes->moves);
}

static bool moves_alone(const struct search_core *core, const double *centre, size_t i) {
    return core->problem.axes[i].step > 0 || centre[i] == 0 || centre[i] == 1;
}

static double step_size(const struct axis *axis, double unit) {
    return fabs(domain_neighbour(axis, unit, unit > 0.5 ? -1 : 1) - unit);
}

/* The columns of the metric's inverse Cholesky factor are orthonormal in it. */
static void find_directions(struct slope_probes *probes, const struct local_model *model,
                            const struct neighbourhood *near) {
    size_t dim = probes->dim;
    int order = (int)dim;
    const double *centre = history_point(&model->core->history, near->centre);
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < dim; j++) {
            bool coupled = j < i && !moves_alone(model->core, centre, i) &&
                           !moves_alone(model->core, centre, j);
            probes->moves[i * dim + j] =
                i == j || coupled ? near->metric[i * dim + j] / pow(near->fitted.unit, 2) : 0;
        }
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', order, probes->moves, order);
    LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', order, probes->moves, order);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, order, order, order, 1, probes->moves,
                order, model->whiten, order, 0, probes->white, order);
}

/* product = white * matrix * white' */
static void along_directions(const struct slope_probes *probes, const double *matrix,
                             double *product) {
    int order = (int)probes->dim;
    double *half = probes->covariance + probes->dim * probes->dim;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, order, order, order, 1, probes->white,
                order, matrix, order, 0, half, order);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, order, order, order, 1, half, order,
                probes->white, order, 0, product, order);
}

double slope_probes_assess(struct slope_probes *probes, const struct local_model *model,
                           const struct neighbourhood *near, const struct model_step *step,
                           double radius) {
    size_t dim = probes->dim;
    const struct search_core *core = model->core;
    const double *centre = history_point(&core->history, near->centre);
    double unit = near->fitted.unit, signal = near->fitted.signal * unit * unit,
           reach = radius / unit;
    find_directions(probes, model, near);
    along_directions(probes, model->hessian, probes->covariance);
    for (size_t i = 0; i < dim; i++)
        probes->least[i] = fmax(probes->covariance[i * dim + i] + step->damping, 0);
    along_directions(probes, model->covariance, probes->covariance);
    double gain = 0, variance = 0;
    for (size_t i = 0; i < dim; i++) {
        double curvature = probes->least[i], move = probes->moves[i * dim + i];
        double doubt = signal * sqrt(fmax(probes->covariance[i * dim + i], 0));
        bool stepped = core->problem.axes[i].step > 0;
        probes->least[i] = stepped ? step_size(&core->problem.axes[i], centre[i]) / move : 0;
        bool held = (centre[i] == 0 || centre[i] == 1) && step->holds[i] * move > 3 * doubt;
        bool settled =
            probes->covariance[i * dim + i] < 10 * pow(probes->least[i], 2) * (double)dim;
        if (held || (stepped && (settled || probes->least[i] > 4 * reach))) {
            probes->least[i] = INFINITY;
            continue;
        }
        variance += doubt * doubt;
        gain += doubt * doubt / (2 * curvature + 1e-300);
    }
    return fmin(gain, sqrt(variance) * reach);
}

/* How much of a move from the centre is lost to the bounds and the screens. */
static double place_probe(const struct search_core *core, const double *centre, const double *move,
                          double length, double *point) {
    const struct search_problem *problem = &core->problem;
    double lost = 0;
    vector_copy(problem->dim, point, centre);
    vector_add(problem->dim, point, length, move);
    for (size_t i = 0; i < problem->dim; i++)
        if (problem->axes[i].step > 0 && move[i] != 0 &&
            domain_neighbour(&problem->axes[i], point[i], 0) == centre[i])
            point[i] =
                domain_neighbour(&problem->axes[i], centre[i], length * move[i] > 0 ? 1 : -1);
    domain_repair(problem, point);
    for (size_t i = 0; i < problem->dim; i++)
        lost += pow(point[i] - centre[i] - length * move[i], 2);
    return vector_distance2(problem->dim, point, centre) > 0 ? lost : INFINITY;
}

static void add_probe(struct search_core *core, const double *centre, const double *move,
                      double length, struct batch *batch) {
    double *point = batch_add(batch);
    length *= rng_bits(&core->rng) % 2 ? 1 : -1;
    double lost = place_probe(core, centre, move, -length, point);
    if (place_probe(core, centre, move, length, point) > lost)
        place_probe(core, centre, move, -length, point);
}

/* Pivoted Cholesky: each probe takes the direction that is least known after the earlier ones. */
void slope_probes_choose(struct slope_probes *probes, struct search_core *core,
                         const double *centre, double length, double least_variance, size_t most,
                         struct batch *batch) {
    size_t dim = probes->dim;
    double *covariance = probes->covariance, *column = covariance + dim * dim;
    while (batch->count < most) {
        size_t chosen = dim;
        double largest = least_variance;
        for (size_t i = 0; i < dim; i++)
            if (isfinite(probes->least[i]) && covariance[i * dim + i] > largest) {
                largest = covariance[i * dim + i];
                chosen = i;
            }
        if (chosen == dim)
            return;
        add_probe(core, centre, probes->moves + chosen * dim, length, batch);
        probes->least[chosen] = INFINITY;
        vector_copy(dim, column, covariance + chosen * dim);
        for (size_t i = 0; i < dim; i++)
            vector_add(dim, covariance + i * dim, -column[i] / largest, column);
    }
}

void slope_probes_all(struct search_core *core, size_t centre, double length, struct batch *batch) {
    double *move = NEW(double, core->problem.dim);
    for (size_t i = 0; i < core->problem.dim; i++) {
        move[i] = 1;
        add_probe(core, history_point(&core->history, centre), move, length, batch);
        move[i] = 0;
    }
    free(move);
}
