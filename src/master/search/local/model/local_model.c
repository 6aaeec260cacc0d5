#include "master/search/local/model/local_model.h"

#include "common/base/memory.h"
#include "master/search/core/batch.h"
#include "master/search/core/device.h"
#include "master/search/numerics/linalg.h"

#include <cblas.h>
#include <lapacke.h>

void neighbourhood_init(struct neighbourhood *near, const struct history *history, size_t centre,
                        double unit) {
    size_t dim = history->dim;
    *near =
        (struct neighbourhood){.centre = centre, .fitted = {.unit = unit, .smoothness = 7 * unit}};
    near->metric = NEW(double, dim *dim + history->n_constraints);
    near->multipliers = near->metric + dim * dim;
    matrix_set_identity(dim, near->metric, 1);
}

void neighbourhood_free(struct neighbourhood *near) {
    free(near->rows);
    free(near->metric);
    *near = (struct neighbourhood){0};
}

void neighbourhood_add(struct neighbourhood *near, const struct history *history, size_t row) {
    if (!row_succeeded(history, row))
        return;
    for (size_t i = 0; i < near->count; i++)
        if (near->rows[i] == row)
            return;
    RESERVE(near->rows, near->capacity, near->count + 1);
    near->rows[near->count++] = row;
}

void neighbourhood_transfer(struct neighbourhood *near, const struct history *history,
                            struct codec *codec) {
    codec_index(codec, &near->centre, history->count);
    CODEC_ARRAY(codec, near->rows, near->count, near->capacity);
    for (size_t i = 0; i < near->count; i++)
        codec_require(codec, near->rows[i] < history->count);
    codec_doubles(codec, near->metric, history->dim * history->dim + history->n_constraints);
    CODEC_VALUE(codec, near->fitted);
}

void neighbourhood_shape(struct neighbourhood *near, size_t dim, const double *covariance) {
    vector_copy(dim * dim, near->metric, covariance);
    double scale = exp(-matrix_invert(dim, near->metric) / (double)dim);
    for (size_t i = 0; i < dim * dim; i++)
        near->metric[i] *= scale;
}

/* A few times what a quadratic needs, until the cubic cost of a fit sets the limit. */
static size_t neighbourhood_limit(const struct history *history) {
    double dim = (double)history->dim, quadratic = (dim + 1) * (dim + 2) / 2;
    return (size_t)fmin(3.5 * quadratic, fmin(8 * dim, 3 * dim + 150));
}

void local_model_init(struct local_model *model, struct search_core *core) {
    size_t dim = core->problem.dim, square = dim * dim;
    *model = (struct local_model){.core = core, .dim = dim};
    model->n_residuals = device_on(core, DEVICE_RESIDUALS) ? core->problem.n_residuals : 0;
    model->n_costs = model->n_residuals ? model->n_residuals : 1;
    model->n_outputs = model->n_costs + core->history.n_constraints;
    model->whiten = NEW(double, 6 * square + (model->n_outputs + 2) * dim);
    model->unwhiten = model->whiten + square;
    model->axes = model->unwhiten + square;
    model->covariance = model->axes + square;
    model->hessian = model->covariance + square;
    model->directions = model->hessian + square;
    model->curvatures = model->directions + square;
    model->gradient = model->curvatures + dim;
    model->gradients = model->gradient + dim;
}

void local_model_free(struct local_model *model) {
    taylor_gp_free(&model->gp);
    free(model->whiten);
    free(model->values);
}

static bool factor_metric(struct local_model *model, const struct neighbourhood *near) {
    size_t dim = model->dim;
    int order = (int)dim;
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < dim; j++)
            model->whiten[i * dim + j] =
                j < i ? 0 : near->metric[i * dim + j] / (near->fitted.unit * near->fitted.unit);
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', order, model->whiten, order))
        return false;
    vector_copy(dim * dim, model->unwhiten, model->whiten);
    LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', order, model->unwhiten, order);
    vector_fill(dim * dim, model->axes, 0);
    for (size_t i = 0; i < dim; i++) {
        const double *row = model->unwhiten + i * dim;
        vector_add(dim, model->axes + i * dim, 1 / sqrt(vector_dot(dim, row, row)), row);
    }
    return true;
}

struct ranked_row {
    double distance2;
    size_t row, place;
};

static int compare_distances(const void *left, const void *right) {
    const struct ranked_row *first = left, *second = right;
    if (first->distance2 != second->distance2)
        return first->distance2 < second->distance2 ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

/* Keeps the nearest samples, with the centre last, and places the others in the process. */
static void place_samples(struct local_model *model, struct neighbourhood *near) {
    const struct history *history = &model->core->history;
    const double *centre = history_point(history, near->centre);
    size_t dim = model->dim, count = 0, limit = neighbourhood_limit(history);
    neighbourhood_add(near, history, near->centre);
    struct ranked_row *ranked = NEW(struct ranked_row, near->count);
    double *offsets = NEW(double, near->count *dim);
    for (size_t i = 0; i < near->count; i++)
        for (size_t j = 0; j < dim; j++)
            offsets[i * dim + j] = history_point(history, near->rows[i])[j] - centre[j];
    cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasTrans, CblasNonUnit, (int)near->count,
                (int)dim, 1, model->whiten, (int)dim, offsets, (int)dim);
    for (size_t i = 0; i < near->count; i++) {
        double distance2 = vector_dot(dim, offsets + i * dim, offsets + i * dim);
        if (distance2 > 1e-16)
            ranked[count++] = (struct ranked_row){distance2, near->rows[i], i};
    }
    qsort(ranked, count, sizeof *ranked, compare_distances);
    count = count < limit ? count : limit;
    taylor_gp_resize(&model->gp, dim, count);
    for (size_t i = 0; i < count; i++) {
        near->rows[i] = ranked[i].row;
        vector_copy(dim, model->gp.offsets + i * dim, offsets + ranked[i].place * dim);
    }
    near->count = count;
    neighbourhood_add(near, history, near->centre);
    free(ranked);
    free(offsets);
    if (!count)
        return;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)dim, (int)dim, 1,
                model->gp.offsets, (int)dim, model->axes, (int)dim, 0, model->gp.squares, (int)dim);
    for (size_t i = 0; i < count * dim; i++)
        model->gp.squares[i] *= model->gp.squares[i];
    taylor_gp_place(&model->gp);
}

static double output_at(const struct local_model *model, size_t output, size_t row) {
    const struct history *history = &model->core->history;
    if (output >= model->n_costs)
        return history->constraints[row * history->n_constraints + output - model->n_costs];
    return model->n_residuals ? history->residuals[row * model->n_residuals + output]
                              : -history->rewards[row];
}

/* The derivative of the cost plus the weighted constraints with respect to one output. */
static double output_weight(const struct local_model *model, const struct neighbourhood *near,
                            size_t output) {
    if (output >= model->n_costs)
        return near->multipliers[output - model->n_costs];
    return model->n_residuals ? 2 * output_at(model, output, near->centre) : 1;
}

static void combine_outputs(const struct local_model *model, const struct neighbourhood *near,
                            double *columns) {
    size_t count = model->gp.count;
    double *combined = columns + model->n_outputs * count;
    vector_fill(count, combined, 0);
    for (size_t k = 0; k < model->n_outputs; k++)
        vector_add(count, combined, output_weight(model, near, k), columns + k * count);
}

static void gather_values(struct local_model *model, struct neighbourhood *near) {
    const struct history *history = &model->core->history;
    size_t count = model->gp.count, length = (model->n_outputs + 1) * count;
    RESERVE(model->values, model->values_capacity, 2 * length);
    model->weights = model->values + length;
    for (size_t k = 0; k < model->n_outputs; k++)
        for (size_t i = 0; i < count; i++)
            model->values[k * count + i] =
                output_at(model, k, near->rows[i]) - output_at(model, k, near->centre);
    bool constrained = excess_sum(history->n_constraints, near->multipliers) > 0;
    if (model->n_residuals || constrained || !device_on(model->core, DEVICE_WARP)) {
        near->fitted.warp = (struct warp){0};
    } else {
        for (size_t i = 0; i < count; i++)
            model->weights[i] = output_at(model, 0, near->rows[i]);
        warp_fit(&near->fitted.warp, &model->gp, &model->core->rng,
                 output_at(model, 0, near->centre), model->weights, model->values);
    }
    combine_outputs(model, near, model->values);
}

/* Twice the negative log likelihood, with the signal's size profiled out. */
static double surprise(struct local_model *model) {
    struct taylor_gp *gp = &model->gp;
    size_t n_costs = model->n_residuals;
    double misfit = n_costs ? taylor_gp_misfit(gp, n_costs, model->values)
                            : taylor_gp_misfit(gp, 1, model->values + model->n_outputs * gp->count);
    return taylor_gp_freedom(gp) * log(misfit) + gp->log_determinant;
}

/* One step of a hill climb in the likelihood, up and down by turns. */
static void tune_smoothness(struct local_model *model, struct neighbourhood *near, double noise) {
    struct taylor_gp *gp = &model->gp;
    if (taylor_gp_freedom(gp) < 2)
        return;
    double factor = pow(2.2, near->fitted.fits++ % 2 ? 1 : -1), before = surprise(model);
    if (taylor_gp_factor(gp, gp->bend / (factor * factor), noise) &&
        surprise(model) < before - 0.25)
        near->fitted.smoothness *= factor;
    else
        taylor_gp_revert(gp);
}

static void derive_quadratic(struct local_model *model, const struct neighbourhood *near) {
    size_t dim = model->dim;
    taylor_gp_hessian(&model->gp, model->weights + model->n_outputs * model->gp.count, model->axes,
                      model->hessian);
    vector_fill(dim, model->gradient, 0);
    for (size_t k = 0; k < model->n_costs; k++)
        vector_add(dim, model->gradient, output_weight(model, near, k), model->gradients + k * dim);
    if (model->n_residuals)
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)dim, (int)dim,
                    (int)model->n_costs, 2, model->gradients, (int)dim, model->gradients, (int)dim,
                    near->fitted.creeping ? 0.6 : 0, model->hessian, (int)dim);
}

/* With few samples the signal's size is guessed from the slope. */
static double signal_variance(const struct local_model *model) {
    size_t count = model->gp.count, combined = model->n_outputs * count;
    double misfit = vector_dot(count, model->values + combined, model->weights + combined);
    double slope2 = vector_dot(model->dim, model->gradient, model->gradient);
    double freedom = fmax(taylor_gp_freedom(&model->gp), 0);
    double guess = 0.2 * slope2 * model->gp.bend / (double)model->dim;
    return (fmax(misfit, 0) + guess) / fmax(freedom, 1);
}

bool local_model_fit(struct local_model *model, struct neighbourhood *near, double noise) {
    struct taylor_gp *gp = &model->gp;
    size_t dim = model->dim;
    if (!factor_metric(model, near))
        return false;
    gp->noisy = noise > 0;
    place_samples(model, near);
    double unit2 = near->fitted.unit * near->fitted.unit;
    noise =
        noise > 0 && near->fitted.signal > 0 ? pow(noise / (near->fitted.signal * unit2), 2) : 0;
    if (!gp->count ||
        !taylor_gp_factor(gp, unit2 / (near->fitted.smoothness * near->fitted.smoothness), noise))
        return false;
    gather_values(model, near);
    tune_smoothness(model, near, noise);
    vector_copy(model->n_outputs * gp->count, model->weights, model->values);
    taylor_gp_solve(gp, model->n_outputs, model->weights, model->gradients);
    combine_outputs(model, near, model->weights);
    derive_quadratic(model, near);
    double variance = signal_variance(model);
    near->fitted.signal = sqrt(variance) / unit2;
    taylor_gp_gradient_covariance(gp, model->covariance);
    vector_copy(dim * dim, model->directions, model->hessian);
    return isfinite(variance) && matrix_eigen(dim, model->directions, model->curvatures);
}

void local_model_constraint_hessian(struct local_model *model, size_t constraint, double *hessian) {
    taylor_gp_hessian(&model->gp, model->weights + (model->n_costs + constraint) * model->gp.count,
                      model->axes, hessian);
}

double local_model_curvature(const struct local_model *model) {
    return fabs(model->curvatures[model->dim / 2]) + 1e-300;
}

double local_model_sharpness(const struct local_model *model, const struct neighbourhood *near) {
    size_t dim = model->dim;
    /* A kink in a residual shows in the signal, and not in the Gauss-Newton Hessian. */
    double sum = model->n_residuals ? near->fitted.signal * (double)dim : 0;
    for (size_t i = 0; i < dim; i++)
        sum += fabs(model->curvatures[i]) * near->metric[i * dim + i] / pow(near->fitted.unit, 2);
    return sum;
}

/* While residuals fall fast they keep the plain metric, which gives the shortest step to a
 * continuum of fits. */
void local_model_learn_metric(struct local_model *model, struct neighbourhood *near,
                              double new_samples) {
    size_t dim = model->dim;
    int order = (int)dim;
    if ((model->n_residuals && !near->fitted.creeping) || taylor_gp_freedom(&model->gp) < 1)
        return;
    double rate = fmin(0.04 * pow(10 / (double)dim, 0.2) * pow(new_samples, 0.8), 1);
    double *root = NEW(double, (dim + 1) * dim), *logs = root + dim * dim, mean = 0;
    for (size_t k = 0; k < dim; k++)
        logs[k] = fabs(model->curvatures[k]);
    double typical = values_quantile(dim, logs, 0.5) + 1e-300;
    for (size_t k = 0; k < dim; k++) {
        logs[k] = rate / 2 * log(clamp(fabs(model->curvatures[k]) / typical, 0.125, 24));
        mean += logs[k] / (double)dim;
    }
    for (size_t k = 0; k < dim; k++)
        vector_add(dim, root + k * dim, exp(logs[k] - mean) * near->fitted.unit,
                   model->directions + k * dim);
    cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, order, order, 1,
                model->whiten, order, root, order);
    /* Bounds the condition number, which grows for ever along a flat direction. */
    matrix_set_identity(dim, near->metric, 1e-10 * vector_dot(dim * dim, root, root));
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, order, order, order, 1, root, order, root,
                order, 1, near->metric, order);
    free(root);
}
