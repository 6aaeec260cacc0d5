#include "master/search/follow/quadratic.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/trust_step.h"

/* Beyond this many parameters, a Hessian by differences costs more than it saves. */
enum { MOST_FOR_HESSIAN = 60 };
/* A step aims inside each constraint by what costs this share of the tolerance, within limits that
 * keep it in the band of an equality. */
static const double margin_share = 0.1, least_margin = 1e-10, most_margin = 1e-6;
/* A curvature below this share of the largest belongs to a direction without effect. */
static const double no_curvature = 1e-9;
/* One value changes the curvature along its step by at most these factors. */
static const double least_rescale = 0.3, most_rescale = 5;

bool quadratic_suits(const struct search_core *core) {
    const struct search_problem *problem = &core->problem;
    for (size_t i = 0; i < problem->dim; i++)
        if (problem->axes[i].step > 0)
            return false;
    return !problem->groups && !problem->rooted &&
           (problem->n_residuals || problem->dim <= MOST_FOR_HESSIAN);
}

void quadratic_init(struct quadratic *model, const struct search_core *core) {
    size_t dim = core->problem.dim, n_limits = core->history.n_constraints;
    size_t n_costs = core->problem.n_residuals ? core->problem.n_residuals : 1;
    *model = (struct quadratic){core, dim, n_costs, n_costs + n_limits,
                                .size = (n_costs + n_limits + dim + 1) * dim + n_limits};
    model->jacobian = NEW(double, model->size);
    model->curvature = model->jacobian + model->n_outputs * dim;
    model->drift = model->curvature + dim * dim;
    model->multipliers = model->drift + dim;
}

void quadratic_free(struct quadratic *model) {
    free(model->jacobian);
}

double quadratic_output(const struct quadratic *model, size_t row, size_t output) {
    const struct history *history = &model->core->history;
    if (output >= model->n_costs)
        return history_excesses(history, row)[output - model->n_costs];
    return quadratic_is_fit(model) ? history->residuals[row * model->n_costs + output]
                                   : -history->rewards[row];
}

static bool is_one_sided(const struct quadratic *model, size_t output) {
    return output + model->core->problem.n_one_sided >= model->n_costs;
}

static double counted(const struct quadratic *model, size_t output, double residual) {
    return is_one_sided(model, output) ? fmax(residual, 0) : residual;
}

double quadratic_weight(const struct quadratic *model, size_t centre, size_t output) {
    if (output >= model->n_costs)
        return model->multipliers[output - model->n_costs];
    return quadratic_is_fit(model)
               ? 2 * counted(model, output, quadratic_output(model, centre, output))
               : 1;
}

double quadratic_lagrangian(const struct quadratic *model, size_t row) {
    const struct history *history = &model->core->history;
    return vector_dot(history->n_constraints, model->multipliers, history_excesses(history, row)) -
           history->rewards[row];
}

double quadratic_weighted_change(const struct quadratic *model, size_t centre, size_t row) {
    double sum = 0;
    for (size_t k = 0; k < model->n_outputs; k++)
        sum += quadratic_weight(model, centre, k) *
               (quadratic_output(model, row, k) - quadratic_output(model, centre, k));
    return sum;
}

static bool counts(const struct quadratic *model, size_t centre, const bool *active,
                   size_t output) {
    return !is_one_sided(model, output) || quadratic_output(model, centre, output) > 0 ||
           (active && active[output]);
}

void quadratic_hessian(const struct quadratic *model, size_t centre, const bool *active,
                       double *hessian) {
    size_t dim = model->dim;
    vector_copy(dim * dim, hessian, model->curvature);
    for (size_t k = 0; k < model->core->problem.n_residuals; k++)
        if (counts(model, centre, active, k))
            matrix_add_outer(dim, hessian, 2, model->jacobian + k * dim);
}

/* The step's quadratic programme, in the Hessian's eigenvectors and in units of the radius. */
struct programme {
    struct quadratic *model;
    size_t centre;
    double radius;
    bool *active; /* the one-sided residuals that a step has made positive */
    double *directions, *curvatures, *gradient, *normals, *room, *solution, *multipliers, *move;
};

static void pose_cost(struct programme *programme) {
    const struct quadratic *model = programme->model;
    size_t dim = model->dim, centre = programme->centre;
    quadratic_hessian(model, centre, programme->active, programme->directions);
    matrix_apply(dim, dim, model->curvature, model->drift, programme->move);
    matrix_eigen(dim, programme->directions, programme->curvatures);
    for (size_t k = 0; k < model->n_costs; k++)
        if (counts(model, centre, programme->active, k))
            vector_add(dim, programme->move,
                       quadratic_is_fit(model) ? 2 * quadratic_output(model, centre, k) : 1,
                       model->jacobian + k * dim);
    matrix_apply(dim, dim, programme->directions, programme->move, programme->gradient);
}

static void measure_relief(const struct programme *programme, struct quadratic_step *step) {
    const struct search_core *core = programme->model->core;
    size_t dim = programme->model->dim, rank = 0;
    double *halves = NEW(double, dim);
    double largest = fmax(programme->curvatures[dim - 1], -programme->curvatures[0]);
    for (size_t i = 0; i < dim; i++)
        if (fabs(programme->curvatures[i]) > no_curvature * largest)
            halves[rank++] = fabs(programme->curvatures[i]) / 2;
    struct relief relief =
        scale_relief(rank ? rank : 1, halves, vector_length(dim, programme->gradient));
    step->softest = 2 * halves[0] + 1e-300;
    step->tolerance = scale_tolerance(core, core->history.rewards[programme->centre], relief);
    free(halves);
}

/* The constraints come first, and then the bounds within the radius. Returns their number. */
static size_t pose_limits(struct programme *programme, double tolerance) {
    const struct quadratic *model = programme->model;
    const double *centre = history_point(&model->core->history, programme->centre);
    size_t dim = model->dim, count = 0;
    for (size_t k = model->n_costs; k < model->n_outputs; k++, count++) {
        double margin =
            clamp(margin_share * tolerance / model->multipliers[count], least_margin, most_margin);
        bool is_screen = count >= model->core->problem.n_constraints;
        matrix_apply(dim, dim, programme->directions, model->jacobian + k * dim,
                     programme->normals + count * dim);
        programme->room[count] =
            -(quadratic_output(model, programme->centre, k) + (is_screen ? 0 : margin)) /
            programme->radius;
    }
    for (size_t i = 0; i < 2 * dim; i++) {
        double room = i < dim ? centre[i] : 1 - centre[i - dim];
        if (room >= programme->radius)
            continue;
        for (size_t j = 0; j < dim; j++)
            programme->normals[count * dim + j] =
                (i < dim ? -1 : 1) * programme->directions[j * dim + i % dim];
        programme->room[count++] = room / programme->radius;
    }
    return count;
}

/* A negative curvature is taken for an error of B, and counts with its size. */
static bool solve(struct programme *programme, struct quadratic_step *step) {
    struct quadratic *model = programme->model;
    const struct search_core *core = model->core;
    const double *centre = history_point(&core->history, programme->centre);
    size_t dim = model->dim;
    pose_cost(programme);
    measure_relief(programme, step);
    size_t n_limits = pose_limits(programme, step->tolerance);
    for (size_t i = 0; i < dim; i++)
        programme->curvatures[i] = fabs(programme->curvatures[i]) * programme->radius;
    struct trust_solution solution = {programme->solution, programme->multipliers, 0, false};
    if (!trust_step_solve(&(struct trust_problem){dim, n_limits, programme->gradient,
                                                  programme->curvatures, programme->normals,
                                                  programme->room, 0},
                          &solution))
        return false;
    vector_copy(core->history.n_constraints, model->multipliers, programme->multipliers);
    matrix_apply_transposed(dim, dim, programme->directions, solution.step, programme->move);
    vector_copy(dim, step->point, centre);
    vector_add(dim, step->point, programme->radius, programme->move);
    bool allowed = domain_repair(&core->problem, step->point);
    for (size_t i = 0; i < dim; i++)
        programme->move[i] = step->point[i] - centre[i];
    step->length = vector_length(dim, programme->move);
    step->on_edge = solution.on_edge;
    return allowed;
}

static double predicted_change(const struct programme *programme, size_t output) {
    size_t dim = programme->model->dim;
    return vector_dot(dim, programme->model->jacobian + output * dim, programme->move);
}

/* Returns whether the step makes a further one-sided residual positive. */
static bool activate_residuals(struct programme *programme) {
    const struct quadratic *model = programme->model;
    bool any = false;
    for (size_t k = 0; k < model->core->problem.n_residuals; k++)
        if (!counts(model, programme->centre, programme->active, k) &&
            quadratic_output(model, programme->centre, k) + predicted_change(programme, k) > 0)
            any = programme->active[k] = true;
    return any;
}

static void predict_gain(const struct programme *programme, struct quadratic_step *step) {
    const struct quadratic *model = programme->model;
    size_t dim = model->dim;
    step->gain = 0;
    for (size_t i = 0; i < dim; i++)
        step->gain -= (model->drift[i] + programme->move[i] / 2) *
                      vector_dot(dim, model->curvature + i * dim, programme->move);
    for (size_t k = 0; k < model->n_costs; k++) {
        double here = quadratic_output(model, programme->centre, k);
        double change = predicted_change(programme, k);
        step->gain -= quadratic_is_fit(model) ? pow(counted(model, k, here + change), 2) -
                                                    pow(counted(model, k, here), 2)
                                              : change;
    }
    step->progress = step->gain;
    for (size_t k = model->n_costs; k < model->n_outputs; k++)
        step->progress -=
            quadratic_weight(model, programme->centre, k) * predicted_change(programme, k);
}

/* Screens are known exactly, so their slopes are never inherited. */
static void renew_screens(struct quadratic *model, size_t centre) {
    const struct search_problem *problem = &model->core->problem;
    if (!problem->n_screens)
        return;
    double *excesses = NEW(double, problem->n_screens);
    domain_screen_slopes(problem, history_point(&model->core->history, centre), excesses,
                         model->jacobian + (model->n_outputs - problem->n_screens) * model->dim);
    free(excesses);
}

bool quadratic_step(struct quadratic *model, size_t centre, double radius,
                    struct quadratic_step *step) {
    size_t dim = model->dim, most = model->n_outputs - model->n_costs + 2 * dim;
    struct programme programme = {model, centre, radius, NEW(bool, model->n_costs),
                                  .directions = NEW(double, (dim + most + 4) * dim + 2 * most)};
    programme.normals = programme.directions + dim * dim;
    programme.curvatures = programme.normals + most * dim;
    programme.gradient = programme.curvatures + dim;
    programme.solution = programme.gradient + dim;
    programme.move = programme.solution + dim;
    programme.room = programme.move + dim;
    programme.multipliers = programme.room + most;
    renew_screens(model, centre);
    bool solved;
    do
        solved = solve(&programme, step);
    while (solved && activate_residuals(&programme));
    predict_gain(&programme, step);
    free(programme.active);
    free(programme.directions);
    return solved;
}

double *quadratic_way(const struct quadratic *model, size_t from, size_t to, double *way) {
    const struct history *history = &model->core->history;
    vector_copy(model->dim, way, history_point(history, to));
    vector_add(model->dim, way, -1, history_point(history, from));
    return way;
}

void quadratic_learn_change(struct quadratic *model, size_t from, size_t to, const double *along,
                            double bend) {
    size_t dim = model->dim;
    double *way = quadratic_way(model, from, to, NEW(double, dim));
    along = along ? along : way;
    double overlap = vector_dot(dim, along, way);
    for (size_t k = 0; k < model->n_outputs && overlap > 0; k++) {
        double *slope = model->jacobian + k * dim;
        double miss = quadratic_output(model, to, k) - quadratic_output(model, from, k) -
                      vector_dot(dim, slope, way) - (k == 0 ? bend : 0);
        vector_add(dim, slope, miss / overlap, along);
    }
    free(way);
}

/* B += t B s s'B / s'Bs, which rescales the curvature along s and keeps B positive. */
void quadratic_learn_value(struct quadratic *model, size_t from, size_t to, double progress) {
    size_t dim = model->dim;
    double *way = quadratic_way(model, from, to, NEW(double, dim)), *bent = NEW(double, dim);
    matrix_apply(dim, dim, model->curvature, way, bent);
    double along = vector_dot(dim, way, bent);
    double miss = quadratic_lagrangian(model, to) - quadratic_lagrangian(model, from) + progress;
    if (along > 0 && !quadratic_is_fit(model))
        matrix_add_outer(dim, model->curvature,
                         (clamp(1 + 2 * miss / along, least_rescale, most_rescale) - 1) / along,
                         bent);
    free(way);
    free(bent);
}
