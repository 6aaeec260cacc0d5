#include "master/search/local/model/local_model.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <lapacke.h>

/* A logarithmic scale is considered once an excess varies by this much, and is taken on trust from
 * the second number on. */
static const double soaring_excess = 10, soaring_without_evidence = 1e9;
/* The smoothness is tried this factor up or down, and changes for this gain in likelihood. */
static const double smoothness_factor = 2.2, smoothness_hysteresis = 0.25;
/* With few samples the signal's variance is guessed as this share of what the slope suggests. */
static const double signal_guess = 0.2;
/* Noise that is taken too low passes for signal, which lowers its share in the next fit, until the
 * model follows every sample. So it is taken at the upper 95% bound of twelve repeats. */
static const double noise_margin = 1.5;
/* The share of the residuals' expected error that a step is charged. It is small, as the next step
 * mends most of an error. */
static const double caution_share = 0.01;
/* The metric moves towards the Hessian at this rate for each sample, in ten dimensions. Faster
 * learns a narrow basin sooner, and follows a poor fit further. */
static const double metric_rate = 0.04, fit_metric_rate = 0.1, rate_dimension_power = 0.2,
                    rate_samples_power = 0.8;
/* One step takes no eigenvalue as smaller or larger than these multiples of the median. */
static const double softest_ratio = 0.125, stiffest_ratio = 24;
/* Bounds the metric's condition number, which grows for ever along a flat direction. */
static const double metric_floor = 1e-10;
/* A residual with this share of all slopes does not respond. */
static const double dead_slope = 1e-2;
enum { SATURATED_RATIO = 4 };

/* A few times what a quadratic needs, until the cubic cost of a fit sets the limit. */
static size_t neighbourhood_limit(const struct history *history) {
    double dim = (double)history->dim, quadratic = (dim + 1) * (dim + 2) / 2;
    return (size_t)fmin(3.5 * quadratic, fmin(8 * dim, 3 * dim + 150));
}

void local_model_init(struct local_model *model, struct search_core *core) {
    size_t dim = core->problem.dim, square = dim * dim;
    *model = (struct local_model){.core = core, .dim = dim};
    size_t n_terms = component_on(core, COMPONENT_RESIDUALS) ? core->problem.n_residuals : 0;
    model->groups = n_terms ? core->problem.groups : NULL;
    model->n_residuals = model->groups ? 0 : n_terms;
    model->gp.of_residuals = model->n_residuals > 0;
    model->gp.separable = model->n_residuals >= dim;
    model->n_costs = n_terms ? n_terms : 1;
    model->n_outputs = model->n_costs + core->history.n_constraints;
    model->whiten = NEW(double, 6 * square + (model->n_outputs + 2) * dim);
    model->compressed = NEW(bool, core->history.n_constraints);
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
    free(model->compressed);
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
    if (LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', order, model->unwhiten, order))
        return false;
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

static bool on_other_steps(const struct search_core *core, size_t row, size_t other) {
    for (size_t i = 0; i < core->problem.dim; i++)
        if (core->problem.axes[i].step > 0 &&
            history_point(&core->history, row)[i] != history_point(&core->history, other)[i])
            return true;
    return false;
}

/* Samples on other steps of a lattice keep half of the places, as fine work on the continuous
 * parameters would crowd them out. */
static size_t keep_nearest(const struct local_model *model, size_t count,
                           struct ranked_row *ranked) {
    const struct search_core *core = model->core;
    size_t limit = neighbourhood_limit(&core->history), others = 0, kept = 0;
    qsort(ranked, count, sizeof *ranked, compare_distances);
    for (size_t i = 0; i < count && count > limit; i++)
        others += on_other_steps(core, ranked[i].row, model->near->centre);
    size_t same_left = limit - (others < limit / 2 ? others : limit / 2);
    for (size_t i = 0; i < count && kept < limit; i++) {
        bool same = others && !on_other_steps(core, ranked[i].row, model->near->centre);
        if (!same || same_left > 0)
            ranked[kept++] = ranked[i];
        same_left -= same && same_left > 0;
    }
    return kept;
}

/* Keeps the nearest samples, with the centre last, and places the others in the process. */
static void place_samples(struct local_model *model, struct neighbourhood *near) {
    const struct history *history = &model->core->history;
    const double *centre = history_point(history, near->centre);
    size_t dim = model->dim, count = 0;
    neighbourhood_add(near, history, near->centre);
    struct ranked_row *ranked = NEW(struct ranked_row, near->samples.count);
    double *offsets = NEW(double, near->samples.count *dim);
    for (size_t i = 0; i < near->samples.count; i++)
        for (size_t j = 0; j < dim; j++)
            offsets[i * dim + j] = history_point(history, near->samples.rows[i])[j] - centre[j];
    cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasTrans, CblasNonUnit,
                (int)near->samples.count, (int)dim, 1, model->whiten, (int)dim, offsets, (int)dim);
    for (size_t i = 0; i < near->samples.count; i++) {
        double distance2 = vector_dot(dim, offsets + i * dim, offsets + i * dim);
        if (distance2 > 1e-16)
            ranked[count++] = (struct ranked_row){distance2, near->samples.rows[i], i};
    }
    count = keep_nearest(model, count, ranked);
    taylor_gp_resize(&model->gp, dim, count);
    for (size_t i = 0; i < count; i++) {
        near->samples.rows[i] = ranked[i].row;
        model->gp.heights[i] =
            fabs(history->rewards[ranked[i].row]) / (fabs(history->rewards[near->centre]) + 1e-300);
        vector_copy(dim, model->gp.offsets + i * dim, offsets + ranked[i].place * dim);
    }
    near->samples.count = count;
    neighbourhood_add(near, history, near->centre);
    free(ranked);
    free(offsets);
    if (count)
        taylor_gp_place(&model->gp, model->axes);
}

static bool is_rooted(const struct local_model *model) {
    return model->n_residuals && model->core->problem.rooted;
}

static double output_at(const struct local_model *model, size_t output, size_t row) {
    const struct history *history = &model->core->history;
    if (output >= model->n_costs) {
        double excess =
            history->constraints[row * history->n_constraints + output - model->n_costs];
        return model->compressed[output - model->n_costs] ? asinh(excess) : excess;
    }
    /* These add up to cost^2 / (2 centre's cost), which has the cost's slope at the centre. */
    if (is_rooted(model))
        return history->residuals[row * model->n_costs + output] *
               sqrt(fabs(history->rewards[row]) /
                    (2 * fabs(history->rewards[model->near->centre]) + 1e-300));
    return model->n_residuals || model->groups ? history->residuals[row * model->n_costs + output]
                                               : -history->rewards[row];
}

/* What a residual adds to the sum of squares, by its root. */
static double counted(const struct local_model *model, size_t output, double residual) {
    return output + model->core->problem.n_one_sided >= model->n_residuals ? fmax(residual, 0)
                                                                           : residual;
}

static const double *term_weights(const struct local_model *model, const double *multipliers) {
    return multipliers + model->n_outputs - model->n_costs + 1;
}

size_t local_model_leader(const struct local_model *model, const double *values, size_t term) {
    size_t leader = term, group = model->groups[term];
    while (term > 0 && model->groups[term - 1] == group)
        term--;
    for (; term < model->n_costs && model->groups[term] == group; term++)
        leader = values[term] > values[leader] || (values[term] == values[leader] && term < leader)
                     ? term
                     : leader;
    return leader;
}

/* Until a step has shared out a group's weight, its largest term has it all. */
static void weigh_leaders(const struct local_model *model, struct neighbourhood *near) {
    double *weights = near->multipliers + model->n_outputs - model->n_costs + 1;
    const double *terms = model->core->history.residuals + near->centre * model->n_costs;
    if (excess_sum(model->n_costs, weights) == 0)
        for (size_t k = 0; k < model->n_costs; k++)
            weights[k] = local_model_leader(model, terms, k) == k;
}

/* Where the targets leave a continuum of fits, plain Gauss-Newton steps reach its nearest member.
 * The residuals' curvature is then poorly known, and it or caution would lead along the continuum.
 */
static double bend_share(const struct local_model *model) {
    return !local_model_is_underdetermined(model);
}

/* The derivative of the cost plus the weighted constraints with respect to one output. */
static double output_weight(const struct local_model *model, const struct neighbourhood *near,
                            size_t output) {
    if (output >= model->n_costs)
        return near->multipliers[output - model->n_costs];
    if (model->groups)
        return term_weights(model, near->multipliers)[output];
    return model->n_residuals ? 2 * counted(model, output, output_at(model, output, near->centre))
                              : 1;
}

static void combine_outputs(const struct local_model *model, const struct neighbourhood *near,
                            double *columns) {
    size_t count = model->gp.count;
    double *combined = columns + model->n_outputs * count;
    vector_fill(count, combined, 0);
    for (size_t k = 0; k < model->n_outputs; k++)
        vector_add(count, combined, output_weight(model, near, k), columns + k * count);
}

/* An excess that soars, as an exponential or near a pole, is modelled on a logarithmic scale where
 * that is likelier (Bagheri and others, SACOBRA, 2017). Near 0 both scales are the same. */
static bool fits_better_compressed(struct local_model *model, size_t constraint) {
    const struct history *history = &model->core->history;
    const double *excesses = history->constraints + constraint;
    size_t count = model->gp.count;
    double centre = excesses[model->near->centre * history->n_constraints], largest = 0,
           log_slopes = 0;
    double *plain = model->values, *compressed = plain + count;
    for (size_t i = 0; i < count; i++) {
        plain[i] = excesses[model->near->samples.rows[i] * history->n_constraints] - centre;
        largest = fmax(largest, fabs(plain[i]));
    }
    if (largest < soaring_excess)
        return false;
    if (taylor_gp_freedom(&model->gp) < 1)
        return fmax(largest, fabs(centre)) > soaring_without_evidence;
    for (size_t i = 0; i < count; i++) {
        compressed[i] = asinh(centre + plain[i]) - asinh(centre);
        log_slopes -= log(hypot(1, centre + plain[i])) / (double)count;
    }
    return log(taylor_gp_misfit(&model->gp, 1, compressed)) - 2 * log_slopes <
           log(taylor_gp_misfit(&model->gp, 1, plain));
}

static void gather_values(struct local_model *model, struct neighbourhood *near) {
    const struct history *history = &model->core->history;
    size_t count = model->gp.count, length = (model->n_outputs + 1) * count;
    RESERVE(model->values, model->values_capacity, 2 * length);
    model->weights = model->values + length;
    for (size_t j = 0; j < model->core->problem.n_constraints; j++)
        model->compressed[j] = fits_better_compressed(model, j);
    for (size_t k = 0; k < model->n_outputs; k++)
        for (size_t i = 0; i < count; i++)
            model->values[k * count + i] =
                output_at(model, k, near->samples.rows[i]) - output_at(model, k, near->centre);
    bool constrained = excess_sum(history->n_constraints, near->multipliers) > 0;
    if (model->n_residuals || model->groups || constrained ||
        !component_on(model->core, COMPONENT_WARP)) {
        near->fitted.warp =
            (struct warp){.order = is_rooted(model) && history->rewards[near->centre] < 0 ? -1 : 0};
    } else {
        for (size_t i = 0; i < count; i++)
            model->weights[i] = output_at(model, 0, near->samples.rows[i]);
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
    double factor = pow(smoothness_factor, near->fitted.fits++ % 2 ? 1 : -1),
           before = surprise(model);
    if (taylor_gp_factor(gp, gp->bend / (factor * factor), noise) &&
        surprise(model) < before - smoothness_hysteresis)
        near->fitted.smoothness *= factor;
    else
        taylor_gp_revert(gp);
}

void local_model_add_gauss_newton(const struct local_model *model,
                                  const struct prediction *prediction, double *hessian) {
    int order = (int)model->dim;
    size_t two_sided =
        model->n_residuals ? model->n_residuals - model->core->problem.n_one_sided : 0;
    if (two_sided)
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, order, order, (int)two_sided, 2,
                    prediction->gradients, order, prediction->gradients, order, 1, hessian, order);
    for (size_t k = two_sided; k < model->n_residuals; k++)
        if (prediction->outputs[k] > 0)
            matrix_add_outer(model->dim, hessian, 2, prediction->gradients + k * model->dim);
}

void local_model_hessian(struct local_model *model, const struct prediction *prediction,
                         const double *multipliers, double *hessian) {
    size_t count = model->gp.count;
    double *combined = NEW(double, count);
    for (size_t k = 0; k < model->n_outputs; k++)
        vector_add(count, combined,
                   k >= model->n_costs ? multipliers[k - model->n_costs]
                   : model->groups     ? term_weights(model, multipliers)[k]
                   : model->n_residuals
                       ? 2 * counted(model, k, prediction->outputs[k]) * bend_share(model)
                       : 1,
                   model->weights + k * count);
    taylor_gp_hessian(&model->gp, combined, model->axes, hessian);
    local_model_add_gauss_newton(model, prediction, hessian);
    vector_add(model->dim * model->dim, hessian, 2 * model->caution, model->covariance);
    free(combined);
}

static void derive_quadratic(struct local_model *model, const struct neighbourhood *near) {
    struct prediction centre = {NEW(double, model->n_costs), model->gradients, 0, NULL};
    for (size_t k = 0; k < model->n_residuals; k++)
        centre.outputs[k] = output_at(model, k, near->centre);
    local_model_hessian(model, &centre, near->multipliers, model->hessian);
    free(centre.outputs);
    vector_fill(model->dim, model->gradient, 0);
    for (size_t k = 0; k < model->n_costs; k++)
        vector_add(model->dim, model->gradient, output_weight(model, near, k),
                   model->gradients + k * model->dim);
}

/* With few samples the signal's size is guessed from the slope. */
static double signal_variance(const struct local_model *model) {
    size_t count = model->gp.count, combined = model->n_outputs * count;
    double misfit = vector_dot(count, model->values + combined, model->weights + combined);
    double slope2 = vector_dot(model->dim, model->gradient, model->gradient);
    double freedom = fmax(taylor_gp_freedom(&model->gp), 0);
    double guess = signal_guess * slope2 * model->gp.bend / (double)model->dim;
    return (fmax(misfit, 0) + guess) / fmax(freedom, 1);
}

/* The sum of the residuals' signal variances; 0 until a sample has shown their curvature. */
static double residual_variance(const struct local_model *model) {
    double freedom = taylor_gp_freedom(&model->gp) + 1;
    double misfit = vector_dot(model->n_residuals * model->gp.count, model->values, model->weights);
    return freedom > 0 ? fmax(misfit, 0) / freedom : 0;
}

bool local_model_fit(struct local_model *model, struct neighbourhood *near, double noise) {
    struct taylor_gp *gp = &model->gp;
    size_t dim = model->dim;
    model->near = near;
    if (model->groups)
        weigh_leaders(model, near);
    if (!factor_metric(model, near))
        return false;
    gp->noisy = noise > 0;
    place_samples(model, near);
    double unit2 = near->fitted.unit * near->fitted.unit;
    noise = noise > 0 && near->fitted.signal > 0
                ? pow(noise_margin * noise / (near->fitted.signal * unit2), 2)
                : 0;
    if (!gp->count ||
        !taylor_gp_factor(gp, unit2 / (near->fitted.smoothness * near->fitted.smoothness), noise))
        return false;
    gather_values(model, near);
    tune_smoothness(model, near, noise);
    vector_copy(model->n_outputs * gp->count, model->weights, model->values);
    taylor_gp_solve(gp, model->n_outputs, model->weights, model->gradients);
    combine_outputs(model, near, model->weights);
    taylor_gp_gradient_covariance(gp, model->covariance);
    model->caution =
        near->fitted.settling ? 0 : caution_share * bend_share(model) * residual_variance(model);
    derive_quadratic(model, near);
    double variance = signal_variance(model);
    near->fitted.signal = sqrt(variance) / unit2;
    vector_copy(dim * dim, model->directions, model->hessian);
    return isfinite(variance) && matrix_eigen(dim, model->directions, model->curvatures);
}

void local_model_whiten(const struct local_model *model, const double *point, double *white) {
    vector_copy(model->dim, white, point);
    vector_add(model->dim, white, -1, history_point(&model->core->history, model->near->centre));
    cblas_dtrmv(CblasRowMajor, CblasUpper, CblasNoTrans, CblasNonUnit, (int)model->dim,
                model->whiten, (int)model->dim, white, 1);
}

void local_model_unwhiten(const struct local_model *model, const double *white, double *point) {
    matrix_apply(model->dim, model->dim, model->unwhiten, white, point);
    vector_add(model->dim, point, 1, history_point(&model->core->history, model->near->centre));
}

/* The cost and its gradient from its terms. Those of groups are left to the subproblem. */
static void add_up_terms(const struct local_model *model, struct prediction *prediction) {
    const double *outputs = prediction->outputs;
    const struct history *history = &model->core->history;
    const double *centre = history->residuals + model->near->centre * history->n_residuals;
    prediction->cost = 0;
    vector_fill(model->dim, prediction->cost_gradient, 0);
    for (size_t k = 0; k < model->n_costs; k++) {
        double slope = !model->groups;
        if (model->n_residuals) {
            double before = counted(model, k, output_at(model, k, model->near->centre)),
                   after = counted(model, k, outputs[k]);
            prediction->cost += (after - before) * (after + before);
            slope = 2 * after;
        } else if (!model->groups) {
            prediction->cost = outputs[k];
        } else if (k == 0 || model->groups[k] != model->groups[k - 1]) {
            prediction->cost += outputs[local_model_leader(model, outputs, k)] -
                                centre[local_model_leader(model, centre, k)];
        }
        vector_add(model->dim, prediction->cost_gradient, slope,
                   prediction->gradients + k * model->dim);
    }
}

void local_model_predict(struct local_model *model, const double *white,
                         struct prediction *prediction) {
    size_t dim = model->dim, count = model->gp.count;
    taylor_gp_curved_part(&model->gp, white, model->axes, model->n_outputs, model->weights,
                          prediction->outputs, prediction->gradients);
    for (size_t k = 0; k < model->n_outputs; k++) {
        const double *slope = model->gradients + k * dim;
        double *gradient = prediction->gradients + k * dim;
        double share = k < model->n_costs ? bend_share(model) : 1;
        double change = vector_dot(dim, slope, white) + share * prediction->outputs[k];
        for (size_t i = 0; i < dim; i++)
            gradient[i] = slope[i] + share * gradient[i];
        /* The other samples tell how far off the centre's own excess is. */
        for (size_t i = 0; i < count && k >= model->n_costs && model->gp.noise > 0; i++)
            change += model->gp.noise * model->weights[k * count + i];
        bool warped = k == 0 && !model->n_residuals && !model->groups;
        prediction->outputs[k] = change + (warped ? 0 : output_at(model, k, model->near->centre));
    }
    add_up_terms(model, prediction);
    for (size_t i = 0; i < dim && model->caution > 0; i++) {
        double pull = model->caution * vector_dot(dim, model->covariance + i * dim, white);
        prediction->cost += pull * white[i];
        prediction->cost_gradient[i] += 2 * pull;
    }
}

double local_model_doubt(struct local_model *model, const double *white) {
    const struct neighbourhood *near = model->near;
    return near->fitted.signal * pow(near->fitted.unit, 2) *
           sqrt(taylor_gp_variance(&model->gp, white, model->axes));
}

double local_model_direction(const struct local_model *model, size_t index, double *move) {
    matrix_apply(model->dim, model->dim, model->unwhiten, model->directions + index * model->dim,
                 move);
    return vector_length(model->dim, move);
}

/* A fit with fewer targets than parameters has only as many directions that are not flat. */
struct relief local_model_relief(const struct local_model *model) {
    size_t dim = model->dim,
           rank = local_model_is_underdetermined(model) ? model->n_residuals : dim;
    double *move = NEW(double, 2 * dim), *curvatures = move + dim;
    for (size_t k = 0; k < rank; k++)
        curvatures[k] = fabs(model->curvatures[dim - 1 - k]) /
                        pow(local_model_direction(model, dim - 1 - k, move), 2) / 2;
    double slope = 0;
    for (size_t k = 0; k < (model->groups ? model->n_costs : 1); k++) {
        matrix_apply_transposed(dim, dim, model->whiten,
                                model->groups ? model->gradients + k * dim : model->gradient, move);
        slope +=
            (model->groups ? output_weight(model, model->near, k) : 1) * vector_length(dim, move);
    }
    struct relief relief = scale_relief(rank, curvatures, slope);
    free(move);
    return relief;
}

bool local_model_is_quadratic(const struct local_model *model) {
    return !model->n_residuals || (bend_share(model) == 0 && !model->core->problem.n_one_sided);
}

double local_model_curvature(const struct local_model *model) {
    return fabs(model->curvatures[model->dim / 2]) + 1e-300;
}

double local_model_sharpness(const struct local_model *model) {
    const struct neighbourhood *near = model->near;
    size_t dim = model->dim;
    /* A kink in a residual shows in the signal, and not in the Gauss-Newton Hessian. */
    double sum = model->n_residuals ? near->fitted.signal * (double)dim : 0;
    for (size_t i = 0; i < dim; i++)
        sum += fabs(model->curvatures[i]) * near->metric[i * dim + i] / pow(near->fitted.unit, 2);
    return is_rooted(model) ? sum * fabs(model->core->history.rewards[near->centre]) : sum;
}

bool local_model_is_saturated(const struct local_model *model) {
    size_t dim = model->dim, live = 0;
    double all = vector_length(model->n_residuals * dim, model->gradients);
    for (size_t k = 0; k < model->n_residuals; k++)
        live += vector_length(dim, model->gradients + k * dim) > dead_slope * all;
    return live <= dim && model->n_residuals > SATURATED_RATIO * dim;
}

/* A fit with fewer targets than parameters keeps the plain metric while it falls fast, as that
 * gives the shortest step to its continuum. */
void local_model_learn_metric(struct local_model *model, struct neighbourhood *near,
                              double new_samples) {
    size_t dim = model->dim;
    int order = (int)dim;
    if ((local_model_is_underdetermined(model) && !near->fitted.creeping) ||
        taylor_gp_freedom(&model->gp) < 1)
        return;
    double rate =
        fmin((model->n_residuals ? fit_metric_rate : metric_rate) *
                 pow(10 / (double)dim, rate_dimension_power) * pow(new_samples, rate_samples_power),
             1);
    double *root = NEW(double, (dim + 1) * dim), *logs = root + dim * dim, mean = 0;
    for (size_t k = 0; k < dim; k++)
        logs[k] = fabs(model->curvatures[k]);
    double typical = values_quantile(dim, logs, 0.5) + 1e-300;
    for (size_t k = 0; k < dim; k++) {
        logs[k] = rate / 2 *
                  log(clamp(fabs(model->curvatures[k]) / typical, softest_ratio, stiffest_ratio));
        mean += logs[k] / (double)dim;
    }
    for (size_t k = 0; k < dim; k++)
        vector_add(dim, root + k * dim, exp(logs[k] - mean) * near->fitted.unit,
                   model->directions + k * dim);
    cblas_dtrmm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, order, order, 1,
                model->whiten, order, root, order);
    matrix_set_identity(dim, near->metric, metric_floor * vector_dot(dim * dim, root, root));
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, order, order, order, 1, root, order, root,
                order, 1, near->metric, order);
    free(root);
}
