#include "common/archive/trial_scorer.h"

#include "common/archive/trials.h"
#include "common/base/memory.h"

#include <math.h>
#include <string.h>

/* Each case's cost is then a term, so that the switch from one to another is no kink. */
static bool takes_worst(const struct config *config) {
    return config->over_cases == OVER_WORST && config->space.n_cases > 1;
}

static struct objective_shape case_shape(const struct config *config, size_t context, size_t k) {
    return objective_shape(config->objective, space_scenario(&config->space, context, k));
}

struct trial_shape trial_scorer_shape(const struct trial_scorer *scorer, size_t context) {
    const struct config *config = scorer->simulation.config;
    struct trial_shape shape = {.n_screens = case_shape(config, context, 0).n_screens};
    for (size_t k = 0; k < space_runs_per_point(&config->space); k++) {
        shape.n_terms += case_shape(config, context, k).n_residuals;
        shape.n_constraints += case_shape(config, context, k).n_constraints;
    }
    if (space_runs_per_point(&config->space) == 1) {
        shape.n_one_sided = case_shape(config, context, 0).n_one_sided;
        shape.groups = case_shape(config, context, 0).groups;
    }
    if (takes_worst(config)) {
        shape.n_terms = config->space.n_cases;
        shape.groups = scorer->one_group;
    }
    return shape;
}

struct trial_scorer trial_scorer_make(const struct config *config) {
    struct trial_scorer scorer = {.simulation = scorer_make(config),
                                  .values = NEW(double, config->space.n_values),
                                  .one_group = NEW(size_t, config->space.n_cases)};
    size_t n_terms = 0, n_constraints = 0;
    for (size_t context = 0; context < config->space.n_contexts; context++) {
        struct trial_shape shape = trial_scorer_shape(&scorer, context);
        n_terms = shape.n_terms > n_terms ? shape.n_terms : n_terms;
        n_constraints = shape.n_constraints > n_constraints ? shape.n_constraints : n_constraints;
    }
    scorer.terms = NEW(double, n_terms);
    scorer.constraints = NEW(double, n_constraints);
    return scorer;
}

void trial_scorer_free(struct trial_scorer *scorer) {
    scorer_free(&scorer->simulation);
    free(scorer->terms);
    free(scorer->constraints);
    free(scorer->values);
    free(scorer->one_group);
}

static double *append(double *end, const double *numbers, size_t count) {
    return mempcpy(end, numbers, count * sizeof *numbers);
}

double trial_scorer_stack(struct trial_scorer *scorer, const struct sample_table *samples,
                          size_t row) {
    const struct config *config = scorer->simulation.config;
    const struct score *score = &scorer->simulation.score;
    if (isnan(samples->objective[row]))
        return NAN;
    size_t context = (size_t)samples->context[row], *rows = trials_rows(samples, row);
    double *terms = scorer->terms, *constraints = scorer->constraints;
    for (size_t k = 0; k < space_runs_per_point(&config->space); k++) {
        struct objective_shape shape = case_shape(config, context, k);
        struct sample sample = samples_at(samples, rows[k]);
        scorer_score(&scorer->simulation, &sample);
        if (takes_worst(config))
            *terms++ = -score->reward;
        else
            terms = append(terms, score->residuals, shape.n_residuals);
        constraints = append(constraints, score->constraints, shape.n_constraints);
    }
    free(rows);
    return case_shape(config, context, 0).maximize ? samples->objective[row]
                                                   : -samples->objective[row];
}

void trial_scorer_screen(struct trial_scorer *scorer, size_t context, const double *point,
                         double *excesses) {
    const struct config *config = scorer->simulation.config;
    double *own = scorer->simulation.screens;
    for (size_t k = 0; k < space_runs_per_point(&config->space); k++) {
        space_expand(&config->space, space_scenario(&config->space, context, k), point,
                     scorer->values);
        objective_screen(config->objective, space_scenario(&config->space, context, k),
                         scorer->values, own);
        for (size_t i = 0; i < case_shape(config, context, k).n_screens; i++)
            excesses[i] = k == 0 ? own[i] : fmax(excesses[i], own[i]);
    }
}
