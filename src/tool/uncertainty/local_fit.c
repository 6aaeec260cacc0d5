#include "tool/uncertainty/local_fit.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* With every gain above this, no other choice of samples is tried. */
static const double ample_gain = 1e3;
/* The least that an axis counts as, so that one without effect is still spanned. */
static const double least_metric = 1e-5;
enum { METRICS = 3 };

/* Gains that may be all error count alike, or the worst slopes of an open direction would win. */
static double clarity(const struct slopes *slopes) {
    double sum = 0;
    for (size_t k = 0; k < slopes->dim; k++)
        sum += log1p(fmax(slopes->gains[k], least_gain));
    return sum;
}

/* Keeps the slopes from this choice of samples if they are the clearest so far. */
static void try_neighbourhood(struct local_fit *fit, const struct neighbourhood *where) {
    struct neighbours neighbours = neighbours_gather(where);
    fit->squares = vector_dot(neighbours.n_residuals, neighbours.residuals, neighbours.residuals);
    struct slopes slopes;
    if (slopes_estimate(&slopes, &neighbours) &&
        (!fit->slopes.dim || clarity(&slopes) > clarity(&fit->slopes))) {
        for (size_t i = 0; i < fit->dim * fit->dim; i++)
            slopes.directions[i] /= where->metric[i % fit->dim];
        for (size_t i = 0; i < fit->dim; i++)
            slopes.steepness[i] *= where->metric[i];
        slopes_free(&fit->slopes);
        fit->slopes = slopes;
    } else {
        slopes_free(&slopes);
    }
    neighbours_free(&neighbours);
}

static bool is_ample(const struct slopes *slopes) {
    return slopes->dim && slopes->gains[slopes->dim - 1] >= ample_gain;
}

/* Ranges may be far too wide, each by another factor. So after the unit cube, each axis counts as
 * much as it moves the residuals, as in Marquardt's scaling. */
bool local_fit_find_slopes(struct local_fit *fit, struct trial_scorer *scorer) {
    double *metric = NEW(double, fit->dim);
    vector_fill(fit->dim, metric, 1);
    struct neighbourhood where = {fit->landscape, scorer, fit->optimum.row, fit->dim,
                                  fit->axes,      metric, BREADTH_WIDE};
    for (int round = 0; round < METRICS; round++) {
        for (where.breadth = 0; where.breadth < BREADTH_COUNT && !is_ample(&fit->slopes);
             where.breadth++)
            try_neighbourhood(fit, &where);
        for (size_t i = 0; i < fit->slopes.dim; i++)
            metric[i] = fmax(fit->slopes.steepness[i] / local_fit_steepest(fit), least_metric);
    }
    free(metric);
    return fit->slopes.dim;
}

double local_fit_steepest(const struct local_fit *fit) {
    double steepest = 0;
    for (size_t i = 0; i < fit->dim; i++)
        steepest = fmax(steepest, fit->slopes.steepness[i]);
    return steepest;
}

static size_t column_of(const struct local_fit *fit, size_t index) {
    return landscape_column(&fit->landscape->archive->problem.space, fit->axes[index]);
}

const struct parameter *local_fit_parameter(const struct local_fit *fit, size_t index) {
    return &fit->landscape->archive->problem.space.parameters[column_of(fit, index)];
}

double local_fit_value(const struct local_fit *fit, size_t row, size_t index) {
    const struct landscape *landscape = fit->landscape;
    return samples_at(&landscape->archive->samples, landscape->samples[row])
        .values[column_of(fit, index)];
}

double local_fit_stretch(const struct local_fit *fit, size_t index) {
    const struct axis *axis = &local_fit_parameter(fit, index)->axis;
    return axis->log ? local_fit_value(fit, fit->optimum.row, index) * log(axis->max / axis->min)
                     : axis->max - axis->min;
}

double local_fit_spread(const struct local_fit *fit, const double *gradient) {
    double spread = 0;
    for (size_t k = 0; k < fit->dim; k++)
        if (fit->determined[k])
            spread = hypot(spread,
                           vector_dot(fit->dim, gradient, fit->slopes.directions + k * fit->dim) /
                               fit->slopes.gains[k]);
    return spread;
}

double local_fit_error(const struct local_fit *fit, const double *gradient, double *shares) {
    size_t count = fit->scatter.n_terms;
    double *moves = NEW(double, count);
    for (size_t k = 0; k < fit->dim; k++)
        if (fit->determined[k])
            vector_add(count, moves,
                       vector_dot(fit->dim, gradient, fit->slopes.directions + k * fit->dim) /
                           fit->slopes.gains[k],
                       fit->slopes.images + k * count);
    for (size_t i = 0; i < count; i++)
        moves[i] *= fit->scatter.deviations[i];
    if (shares)
        vector_copy(count, shares, moves);
    double error = sqrt(vector_dot(count, moves, moves));
    free(moves);
    return error;
}
