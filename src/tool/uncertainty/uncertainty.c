#include "tool/uncertainty/uncertainty.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "common/summary/findings.h"
#include "tool/uncertainty/combinations.h"
#include "tool/uncertainty/dependence.h"
#include "tool/uncertainty/student.h"

static const double good_slope_error = 0.05;
/* A direction is open if its standard error is a whole range. For each sure_gain of its slope one
 * more is allowed, up to this many. */
static const double most_ranges = 10;
/* Effects that cancel to this share leave only rounding. */
static const double negligible_share = 1e-7;
/* Data that fit to this share of the largest effect have no scatter to judge by. The second share
 * is then negligible, for a slope that is not sure. */
static const double exact_share = 1e-5, negligible_if_exact = 1e-4;
/* For that, a parameter counts as having at least this share of the largest effect. */
static const double least_steepness = 1e-3;

struct measurements {
    size_t count;
    bool have_sigmas;
};

/* Over all of a context's cases. */
static struct measurements count_measurements(const struct config *config, size_t context) {
    struct measurements measurements = {0, true};
    for (size_t k = 0; k < space_runs_per_point(&config->space); k++) {
        struct objective_shape shape =
            objective_shape(config->objective, space_scenario(&config->space, context, k));
        measurements.count += shape.n_observations;
        measurements.have_sigmas &= shape.has_sigmas || !shape.n_observations;
    }
    return measurements;
}

/* In format 1, only an output's key in the description shows that it compares traces. */
static bool lacks_trace_residuals(const struct archive *archive, const struct config *config) {
    const struct trace_fits *fits = &config->simulator.fits;
    bool lacks = !samples_have_trace_terms(&archive->samples, fits->n_terms);
    for (size_t i = 0; !fits->count && i < config->simulator.n_outputs; i++) {
        char *key =
            memory_printf("\"simulator.outputs.%s.measured\":", config->simulator.outputs[i]);
        lacks |= strstr(archive->problem.description, key) != NULL;
        free(key);
    }
    return lacks;
}

bool uncertainty_applies(const struct archive *archive, const struct config *config,
                         struct error *error) {
    if (lacks_trace_residuals(archive, config))
        return error_set(error, ERROR_USAGE,
                         "--uncertainty needs the residuals of the measured traces, which results "
                         "from a CSV file, from format 1 or from other measured files lack. Start "
                         "a new run with the best optimum as its start values");
    for (size_t context = 0; context < config->space.n_contexts; context++) {
        const char *obstacle = scatter_obstacle(config, context);
        if (obstacle)
            return error_set(error, ERROR_USAGE, "--uncertainty %s", obstacle);
    }
    struct trial_scorer scorer = trial_scorer_make(config);
    bool applies = true;
    for (size_t context = 0; applies && context < config->space.n_contexts; context++) {
        struct trial_shape shape = trial_scorer_shape(&scorer, context);
        applies = shape.n_terms && !shape.groups && count_measurements(config, context).count;
    }
    trial_scorer_free(&scorer);
    return applies || error_set(error, ERROR_USAGE,
                                "--uncertainty needs a least-squares fit: an objective of targets "
                                "with measured values");
}

/* What the gain along a direction would be if the parameters' effects did not cancel. */
static double uncancelled_gain(const struct local_fit *fit, const double *direction) {
    double gain = 0, least = least_steepness * local_fit_steepest(fit);
    for (size_t i = 0; i < fit->dim; i++)
        gain = hypot(gain, direction[i] * fmax(fit->slopes.steepness[i], least));
    return gain;
}

static bool is_open(const struct local_fit *fit, const double *direction, double gain, double noise,
                    bool exact) {
    double most = fmax(gain, least_gain);
    double ranges = noise * vector_length(fit->dim, direction) / most;
    double share = exact && gain < sure_gain ? negligible_if_exact : negligible_share;
    return ranges >= clamp(gain / sure_gain, 1, most_ranges) ||
           most <= share * uncancelled_gain(fit, direction);
}

/* A direction may hold any amount of the open ones, which says nothing about it. So the weakest is
 * judged first, and each without its part along those found open. Returns how many are open. */
static size_t mark_determined(struct local_fit *fit, size_t observations, double noise,
                              bool exact) {
    size_t dim = fit->dim, n_open = 0;
    double *basis = NEW(double, dim *dim), *rest = NEW(double, dim);
    for (size_t k = dim; k-- > 0;) {
        double *unit = basis + n_open * dim;
        vector_copy(dim, unit, fit->slopes.directions + k * dim);
        vector_fill(dim, rest, 0);
        vector_add(dim, rest, vector_orthonormalize(dim, unit, n_open, basis), unit);
        fit->determined[k] =
            k < observations && !is_open(fit, rest, fit->slopes.gains[k], noise, exact);
        n_open += !fit->determined[k];
    }
    free(basis);
    free(rest);
    return n_open;
}

/* Returns false if a slope is lost in its error, and yet may be steep enough to matter. Where the
 * search has seen a continuum, one direction is known to be open. */
static bool sort_directions(struct local_fit *fit, const struct uncertainty *uncertainty) {
    double noise =
        uncertainty->has_sigmas ? 1 : sqrt(fit->squares / (double)uncertainty->observations);
    bool exact = noise <= exact_share * local_fit_steepest(fit);
    if (!mark_determined(fit, uncertainty->observations, noise, exact) && fit->optimum.flat)
        fit->determined[fit->dim - 1] = fit->slopes.gains[fit->dim - 1] >= sure_gain;
    bool resolved = true;
    double widest = 0, gain_of_widest = INFINITY;
    for (size_t k = 0; k < fit->dim; k++) {
        double gain = fit->slopes.gains[k];
        bool open = !fit->determined[k];
        resolved &= open || gain >= least_gain;
        double spread = vector_length(fit->dim, fit->slopes.directions + k * fit->dim) / gain;
        if (!open && spread > widest) {
            widest = spread;
            gain_of_widest = gain;
        }
    }
    /* A false slope would pass for a tiny error bar, as exact data have no scatter to widen it. */
    return resolved && !(exact && gain_of_widest < sure_gain);
}

/* To the minimum of the linearised problem, in standard errors. */
static double find_shortfall(const struct local_fit *fit) {
    double shortfall = 0;
    for (size_t k = 0; k < fit->dim; k++) {
        const double *image = fit->slopes.images + k * fit->scatter.n_terms;
        double variance = 0;
        for (size_t i = 0; i < fit->scatter.n_terms; i++)
            variance += pow(image[i] * fit->scatter.deviations[i], 2);
        shortfall += fit->determined[k] ? pow(fit->slopes.pulls[k], 2) / variance : 0;
    }
    return sqrt(shortfall);
}

static void measure_scatter(struct local_fit *fit, struct uncertainty *uncertainty) {
    uncertainty->freedom = uncertainty->observations;
    for (size_t k = 0; k < fit->dim; k++)
        uncertainty->freedom -= fit->determined[k];
    uncertainty->scatter = scatter_estimate(&fit->scatter, &fit->slopes, fit->determined);
    size_t n_groups = 0;
    for (size_t g = 0; g < fit->scatter.n_groups; g++)
        n_groups += fit->scatter.groups[g].measurements > 0;
    if (n_groups > 1)
        uncertainty->scatter = NAN;
    uncertainty->shortfall = find_shortfall(fit);
}

/* With w = (J'J)^-1 g, an error E changes the standard error by at most the share |E w| / |J w|. */
static double slope_error_of(const struct local_fit *fit, const double *gradient) {
    double error = 0;
    for (size_t k = 0; k < fit->dim; k++)
        if (fit->determined[k])
            error =
                hypot(error, vector_dot(fit->dim, gradient, fit->slopes.directions + k * fit->dim) /
                                 pow(fit->slopes.gains[k], 2));
    return error / local_fit_spread(fit, gradient);
}

/* On a log axis the interval is symmetric in the logarithm. */
static struct error_bar make_bar(const struct parameter *parameter, double value, double error,
                                 double quantile) {
    const struct axis *axis = &parameter->axis;
    double half = quantile * error;
    double low = axis->log ? value * exp(-half / value) : value - half;
    double high = axis->log ? value * exp(half / value) : value + half;
    return (struct error_bar){STANDING_DETERMINED, error, low, high,
                              parameter->free && (low < axis->min || high > axis->max)};
}

/* The shares of parameters that are not determined are all zero. */
static void set_correlations(size_t count, size_t dim, const double *shares, double *correlations) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++) {
            const double *first = shares + i * dim, *second = shares + j * dim;
            correlations[i * count + j] =
                vector_dot(dim, first, second) /
                sqrt(vector_dot(dim, first, first) * vector_dot(dim, second, second));
        }
}

static void set_bars(const struct uncertainties *all, const struct local_fit *fit,
                     const double *gradients, const double *values,
                     struct uncertainty *uncertainty) {
    size_t dim = fit->dim, n_terms = fit->scatter.n_terms;
    double *shares = NEW(double, all->n_columns *n_terms);
    bool has_scale = uncertainty->has_sigmas || uncertainty->freedom > 0;
    struct null_space null = null_space_of(fit);
    combinations_find(fit, &null, uncertainty);
    uncertainty->slope_error = 0;
    for (size_t i = 0; i < all->n_columns; i++) {
        const double *gradient = gradients + all->columns[i] * dim;
        struct error_bar *bar = &uncertainty->bars[i];
        if (null_space_moves(&null, fit, gradient))
            bar->standing = STANDING_UNDETERMINED;
        if (bar->standing != STANDING_UNKNOWN || !has_scale)
            continue;
        double error = local_fit_error(fit, gradient, shares + i * n_terms);
        double quantile = student_quantile(UNCERTAINTY_COVERAGE,
                                           scatter_freedom(&fit->scatter, shares + i * n_terms));
        *bar = make_bar(uncertainties_parameter(all, i), values[all->columns[i]], error, quantile);
        uncertainty->slope_error = fmax(uncertainty->slope_error, slope_error_of(fit, gradient));
    }
    uncertainty->slopes = uncertainty->slope_error <= good_slope_error ? SLOPES_GOOD : SLOPES_ROUGH;
    set_correlations(all->n_columns, n_terms, shares, uncertainty->correlations);
    null_space_free(&null);
    free(shares);
}

static struct uncertainty make_unknown(const struct uncertainties *all,
                                       struct measurements measurements,
                                       const struct dependence *dependence) {
    size_t count = all->n_columns, dim = dependence->dim;
    struct uncertainty uncertainty = {.slopes = dim ? SLOPES_POOR : SLOPES_GOOD,
                                      .slope_error = NAN,
                                      .observations = measurements.count,
                                      .freedom = SIZE_MAX,
                                      .has_sigmas = measurements.have_sigmas,
                                      .scatter = NAN,
                                      .shortfall = NAN,
                                      .bars = NEW(struct error_bar, count),
                                      .correlations = NEW(double, count *count)};
    vector_fill(count * count, uncertainty.correlations, NAN);
    for (size_t i = 0; i < count; i++) {
        bool held = vector_length(dim, dependence->gradients + all->columns[i] * dim) == 0;
        uncertainty.bars[i] =
            (struct error_bar){held ? STANDING_HELD : STANDING_UNKNOWN, NAN, NAN, NAN, false};
    }
    return uncertainty;
}

static struct uncertainty uncertainty_of(const struct uncertainties *all,
                                         const struct landscape *landscape,
                                         struct trial_scorer *scorer, struct optimum optimum) {
    const struct config *config = scorer->simulation.config;
    size_t row = landscape->samples[optimum.row];
    struct sample sample = samples_at(&all->archive->samples, row);
    size_t scenario = space_scenario(&config->space, landscape->context, (size_t)sample.case_index);
    struct dependence dependence = dependence_at(config, scenario, sample.values);
    struct uncertainty uncertainty =
        make_unknown(all, count_measurements(config, landscape->context), &dependence);
    struct local_fit fit = {.landscape = landscape,
                            .optimum = optimum,
                            .dim = dependence.dim,
                            .axes = dependence.axes,
                            .determined = NEW(bool, dependence.dim),
                            .scatter = scatter_make(scorer, &all->archive->samples, row)};
    if (fit.dim && local_fit_find_slopes(&fit, scorer) && sort_directions(&fit, &uncertainty)) {
        measure_scatter(&fit, &uncertainty);
        set_bars(all, &fit, dependence.gradients, sample.values, &uncertainty);
    }
    slopes_free(&fit.slopes);
    scatter_free(&fit.scatter);
    free(fit.determined);
    dependence_free(&dependence);
    return uncertainty;
}

static void add_context(struct uncertainties *all, struct trial_scorer *scorer, size_t context,
                        const bool *wanted) {
    const struct archive_findings *findings = &all->archive->findings;
    struct optima_span span = optima_of_context(findings, context);
    if (!span.count || !memchr(wanted + span.first, true, span.count))
        return;
    struct landscape landscape;
    landscape_load(&landscape, all->archive, context, &scorer->simulation.config->search);
    for (size_t i = span.first; i < span.first + span.count; i++) {
        struct optimum optimum = landscape_optimum(&landscape, &findings->optima[i]);
        if (wanted[i] && optimum.row != NO_ROW)
            all->optima[i] = uncertainty_of(all, &landscape, scorer, optimum);
    }
    landscape_free(&landscape);
}

struct uncertainties *uncertainties_find(const struct archive *archive, const struct config *config,
                                         const bool *wanted) {
    const struct space *space = &config->space;
    struct uncertainties *all = NEW(struct uncertainties, 1);
    *all = (struct uncertainties){archive, 0, NEW(size_t, space->n_values),
                                  NEW(struct uncertainty, archive->findings.n_optima)};
    for (size_t i = 0; i < space->n_values; i++)
        if (space->parameters[i].free || space->parameters[i].derived)
            all->columns[all->n_columns++] = i;
    struct trial_scorer scorer = trial_scorer_make(config);
    for (size_t context = 0; context < space->n_contexts; context++)
        add_context(all, &scorer, context, wanted);
    trial_scorer_free(&scorer);
    return all;
}

void uncertainties_free(struct uncertainties *uncertainties) {
    if (!uncertainties)
        return;
    for (size_t i = 0; i < uncertainties->archive->findings.n_optima; i++) {
        struct uncertainty *uncertainty = &uncertainties->optima[i];
        for (size_t j = 0; j < uncertainty->n_combinations; j++)
            free(uncertainty->combinations[j].formula);
        free(uncertainty->combinations);
        free(uncertainty->bars);
        free(uncertainty->correlations);
    }
    free(uncertainties->optima);
    free(uncertainties->columns);
    free(uncertainties);
}
