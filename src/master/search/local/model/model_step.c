#include "master/search/local/model/model_step.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"
#include "master/search/numerics/trust_step.h"

#include <cblas.h>

/* The step's problem along the Hessian's eigenvectors, with the radius as the unit.
 * The limits are the upper bounds, the lower bounds, then the constraints. */
struct planner {
    struct local_model *model;
    const double *centre, *excesses;
    size_t dim, n_constraints;
    double scale; /* the radius in whitened coordinates */
    struct trust_problem problem;
    struct trust_solution solution;
    double *gradient, *curvatures, *normals, *room;
    double *bends; /* what each constraint's curvature adds over the step */
    double *offset, *white, *scratch;
};

double penalty_total(const struct penalty *penalties, size_t count, const double *excesses) {
    double total = 0;
    for (size_t j = 0; j < count; j++)
        total += penalties[j].weight * fmax(excesses[j] + penalties[j].margin, 0);
    return total;
}

static void planner_init(struct planner *planner, struct local_model *model,
                         const struct neighbourhood *near, double radius) {
    const struct history *history = &model->core->history;
    size_t dim = model->dim, count = history->n_constraints, limits = 2 * dim + count;
    *planner = (struct planner){model,
                                history_point(history, near->centre),
                                history->constraints + near->centre * count,
                                dim,
                                count,
                                .scale = radius / near->fitted.unit};
    planner->gradient = NEW(double, (limits + dim + 6) * dim + 2 * limits + count);
    planner->curvatures = planner->gradient + dim;
    planner->offset = planner->curvatures + dim;
    planner->white = planner->offset + dim;
    planner->solution.step = planner->white + dim;
    planner->normals = planner->solution.step + dim;
    planner->room = planner->normals + limits * dim;
    planner->solution.multipliers = planner->room + limits;
    planner->bends = planner->solution.multipliers + limits;
    planner->scratch = planner->bends + count;
    planner->problem = (struct trust_problem){
        dim, limits, planner->gradient, planner->curvatures, planner->normals, planner->room};
    int order = (int)dim;
    double scale = planner->scale;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, order, order, order, scale,
                model->unwhiten, order, model->directions, order, 0, planner->normals, order);
    vector_add(dim * dim, planner->normals + dim * dim, -1, planner->normals);
    if (count)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, order, order, scale,
                    model->gradients + model->n_costs * dim, order, model->directions, order, 0,
                    planner->normals + 2 * dim * dim, order);
    for (size_t k = 0; k < dim; k++) {
        planner->gradient[k] =
            scale * vector_dot(dim, model->directions + k * dim, model->gradient);
        planner->curvatures[k] = scale * scale * model->curvatures[k];
        planner->room[k] = 1 - planner->centre[k];
        planner->room[dim + k] = planner->centre[k];
    }
}

/* Asks less and less of the broken constraints until a step within the radius can give it. */
static bool solve(struct planner *planner, const struct penalty *penalties) {
    for (int halvings = 0; halvings < 14; halvings++) {
        double share = ldexp(1, -halvings);
        bool broken = false;
        for (size_t j = 0; j < planner->n_constraints; j++) {
            double room = -(planner->excesses[j] + penalties[j].margin + planner->bends[j]);
            planner->room[2 * planner->dim + j] = room < 0 ? share * room : room;
            broken = broken || room < 0;
        }
        if (trust_step_solve(&planner->problem, &planner->solution)) {
            planner->solution.on_edge = planner->solution.on_edge || share < 1;
            return true;
        }
        if (!broken)
            break;
    }
    return false;
}

static void measure_point(struct planner *planner, const double *point) {
    for (size_t i = 0; i < planner->dim; i++)
        planner->offset[i] = point[i] - planner->centre[i];
    matrix_apply(planner->dim, planner->dim, planner->model->whiten, planner->offset,
                 planner->white);
}

static void take_solution(struct planner *planner, double *point) {
    size_t dim = planner->dim;
    const double *multipliers = planner->solution.multipliers;
    matrix_apply(dim, dim, planner->normals, planner->solution.step, point);
    for (size_t i = 0; i < dim; i++) {
        point[i] = clamp(planner->centre[i] + point[i], 0, 1);
        if (multipliers[i] > 0 || multipliers[dim + i] > 0)
            point[i] = point[i] < 1e-9 ? 0 : point[i] > 1 - 1e-9 ? 1 : point[i];
    }
    measure_point(planner, point);
}

static double half_form(struct planner *planner, const double *hessian) {
    double sum = 0;
    for (size_t i = 0; i < planner->dim; i++)
        sum += planner->white[i] *
               vector_dot(planner->dim, hessian + i * planner->dim, planner->white);
    return sum / 2;
}

/* Returns whether any constraint is in play. */
static bool measure_bends(struct planner *planner, const struct neighbourhood *near) {
    bool any = false;
    for (size_t j = 0; j < planner->n_constraints; j++) {
        if (planner->solution.multipliers[2 * planner->dim + j] == 0 && near->multipliers[j] == 0)
            continue;
        local_model_constraint_hessian(planner->model, j, planner->scratch);
        planner->bends[j] = half_form(planner, planner->scratch);
        any = true;
    }
    return any;
}

/* Rounds the parameters that have steps and holds them there. Returns whether there are any. */
static bool pin_steps(struct planner *planner, double *point) {
    bool any = false;
    for (size_t i = 0; i < planner->dim; i++) {
        const struct axis *axis = &planner->model->core->problem.axes[i];
        if (axis->step == 0)
            continue;
        point[i] = domain_neighbour(axis, point[i], 0);
        double slack = 1e-9 * sqrt(vector_dot(planner->dim, planner->normals + i * planner->dim,
                                              planner->normals + i * planner->dim));
        planner->room[i] = point[i] - planner->centre[i] + slack;
        planner->room[planner->dim + i] = planner->centre[i] - point[i] + slack;
        any = true;
    }
    return any;
}

/* Powell's rule: a weight stays above its multiplier and falls slowly. */
static void update_penalties(const struct planner *planner, struct penalty *penalties,
                             double precision) {
    for (size_t j = 0; j < planner->n_constraints; j++) {
        double multiplier = planner->solution.multipliers[2 * planner->dim + j];
        penalties[j].weight = fmax(2 * multiplier, penalties[j].weight / 2 + multiplier);
        if (multiplier > 0) {
            const double *normal = planner->normals + (2 * planner->dim + j) * planner->dim;
            penalties[j].margin = fmin(precision / multiplier / (double)planner->n_constraints,
                                       0.01 * sqrt(vector_dot(planner->dim, normal, normal)));
        }
    }
}

static double predict_gain(struct planner *planner, const struct neighbourhood *near,
                           const struct penalty *penalties) {
    const struct local_model *model = planner->model;
    size_t dim = planner->dim, count = planner->n_constraints;
    double gain = -vector_dot(dim, model->gradient, planner->white) -
                  half_form(planner, model->hessian) +
                  penalty_total(penalties, count, planner->excesses);
    measure_bends(planner, near);
    for (size_t j = 0; j < count; j++) {
        const double *slope = model->gradients + (model->n_costs + j) * dim;
        double excess =
            planner->excesses[j] + vector_dot(dim, slope, planner->white) + planner->bends[j];
        gain += near->multipliers[j] * planner->bends[j] - penalty_total(&penalties[j], 1, &excess);
    }
    return gain;
}

void model_step_find(struct model_step *step, struct local_model *model, struct neighbourhood *near,
                     struct penalty *penalties, double radius, double precision) {
    struct planner planner;
    planner_init(&planner, model, near, radius);
    size_t dim = model->dim;
    const double *multipliers = planner.solution.multipliers;
    vector_copy(dim, step->point, planner.centre);
    if (solve(&planner, penalties))
        take_solution(&planner, step->point);
    for (size_t i = 0; i < dim; i++)
        step->holds[i] = multipliers[i] + multipliers[dim + i];
    /* A step along a curved edge leaves it, unless the curvature is allowed for. */
    if (measure_bends(&planner, near) && solve(&planner, penalties))
        take_solution(&planner, step->point);
    if (pin_steps(&planner, step->point) && solve(&planner, penalties))
        take_solution(&planner, step->point);
    domain_repair(&model->core->problem, step->point);
    pin_steps(&planner, step->point);
    measure_point(&planner, step->point);
    update_penalties(&planner, penalties, precision);
    step->gain = predict_gain(&planner, near, penalties);
    step->length = near->fitted.unit * sqrt(vector_dot(dim, planner.white, planner.white));
    step->damping = planner.solution.damping / (planner.scale * planner.scale);
    step->on_edge = planner.solution.on_edge;
    /* The radius, when it binds, inflates the multipliers: leave that part out. */
    for (size_t j = 0; j < planner.n_constraints; j++) {
        const double *normal = planner.normals + (2 * dim + j) * dim;
        double pull = sqrt(vector_dot(dim, planner.gradient, planner.gradient) /
                           vector_dot(dim, normal, normal));
        near->multipliers[j] =
            step->on_edge ? fmin(multipliers[2 * dim + j], pull) : multipliers[2 * dim + j];
    }
    free(planner.gradient);
}
