/* With a formula, the cost of case k is a sum over groups of their largest piece, max_p f_kgp.
 *
 *     mean   sum over k and g of max_p f_kgp / K: each case brings its own groups
 *     worst  max over k, and over every choice of one piece from each group, of their sum
 *
 * With targets, the cases' residuals are simply stacked. So are those of a mean of trace fits, each
 * divided by sqrt(K). */
#include "common/archive/trial_scorer.h"

#include "common/archive/trial_screens.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"

#include <math.h>
#include <string.h>

/* With more choices in a case, a kink within it costs less than a model of each would. */
enum { MOST_CHOICES = 16 };

enum stacking { STACK_AS_IS, STACK_RESIDUALS, STACK_MEAN, STACK_WORST };

static enum stacking stacking_of(const struct config *config) {
    if (config->space.n_cases < 2)
        return STACK_AS_IS;
    if (config->over_cases == OVER_WORST)
        return STACK_WORST;
    bool grouped = config->over_cases == OVER_MEAN && objective_shape(config->objective, 0).groups;
    return grouped ? STACK_MEAN : STACK_RESIDUALS;
}

static struct objective_shape case_shape(const struct config *config, size_t context, size_t k) {
    return objective_shape(config->objective, space_scenario(&config->space, context, k));
}

static size_t group_size(struct objective_shape shape, size_t first) {
    size_t end = first;
    while (end < shape.n_residuals && shape.groups[end] == shape.groups[first])
        end++;
    return end - first;
}

/* The ways to take one piece from each group, or 0 if the case's cost is best left whole. */
static size_t count_choices(struct objective_shape shape) {
    if (!shape.groups || shape.n_residuals == 0)
        return 0;
    size_t count = 1, most = shape.n_residuals > MOST_CHOICES ? shape.n_residuals : MOST_CHOICES;
    for (size_t first = 0; first < shape.n_residuals && count <= most;
         first += group_size(shape, first))
        count *= group_size(shape, first);
    return count <= most ? count : 0;
}

static double sum_choice(struct objective_shape shape, const double *pieces, size_t choice) {
    double sum = 0;
    for (size_t first = 0, size; first < shape.n_residuals; first += size) {
        size = group_size(shape, first);
        sum += pieces[first + choice % size];
        choice /= size;
    }
    return sum;
}

static size_t count_terms(enum stacking stacking, struct objective_shape shape) {
    if (stacking == STACK_WORST)
        return count_choices(shape) ? count_choices(shape) : 1;
    return shape.n_residuals;
}

struct trial_shape trial_scorer_shape(const struct trial_scorer *scorer, size_t context) {
    const struct config *config = scorer->simulation.config;
    enum stacking stacking = stacking_of(config);
    struct trial_shape shape = {.n_screens = trial_screens_count(config, context)};
    for (size_t k = 0; k < space_runs_per_point(&config->space); k++) {
        struct objective_shape own = case_shape(config, context, k);
        shape.n_terms += count_terms(stacking, own);
        shape.n_one_sided += own.n_one_sided;
        shape.n_constraints += own.n_constraints;
    }
    shape.rooted = case_shape(config, context, 0).rooted;
    if (stacking == STACK_AS_IS)
        shape.groups = case_shape(config, context, 0).groups;
    else if (stacking != STACK_RESIDUALS && shape.n_terms > 0)
        shape.groups = scorer->groups;
    return shape;
}

/* Every scenario has the same formula, and so the same groups. */
static void number_groups(const struct config *config, size_t count, size_t *groups) {
    struct objective_shape own = case_shape(config, 0, 0);
    for (size_t i = 0; stacking_of(config) == STACK_MEAN && i < count; i++)
        groups[i] = i / own.n_residuals * (own.groups[own.n_residuals - 1] + 1) +
                    own.groups[i % own.n_residuals];
}

struct trial_scorer trial_scorer_make(const struct config *config) {
    struct trial_scorer scorer = {.simulation = scorer_make(config),
                                  .values = NEW(double, config->space.n_values)};
    size_t n_terms = 0, n_constraints = 0;
    for (size_t context = 0; context < config->space.n_contexts; context++) {
        struct trial_shape shape = trial_scorer_shape(&scorer, context);
        n_terms = shape.n_terms > n_terms ? shape.n_terms : n_terms;
        n_constraints = shape.n_constraints > n_constraints ? shape.n_constraints : n_constraints;
    }
    scorer.terms = NEW(double, n_terms);
    scorer.constraints = NEW(double, n_constraints);
    scorer.groups = NEW(size_t, n_terms);
    number_groups(config, n_terms, scorer.groups);
    return scorer;
}

void trial_scorer_free(struct trial_scorer *scorer) {
    scorer_free(&scorer->simulation);
    free(scorer->terms);
    free(scorer->constraints);
    free(scorer->values);
    free(scorer->groups);
}

/* Where the next case's numbers go. */
struct stack_ends {
    double *terms, *one_sided, *constraints;
};

static double *append(double *end, const double *numbers, size_t count) {
    return mempcpy(end, numbers, count * sizeof *numbers);
}

static void stack_case(const struct config *config, struct objective_shape shape,
                       const struct score *score, struct stack_ends *ends) {
    enum stacking stacking = stacking_of(config);
    size_t count = count_terms(stacking, shape) - shape.n_one_sided;
    if (stacking == STACK_WORST)
        for (size_t i = 0; i < count; i++)
            *ends->terms++ =
                count_choices(shape) ? sum_choice(shape, score->residuals, i) : -score->reward;
    else if (stacking == STACK_MEAN)
        for (size_t i = 0; i < count; i++)
            *ends->terms++ = score->residuals[i] / (double)config->space.n_cases;
    else if (stacking == STACK_RESIDUALS && config->over_cases == OVER_MEAN)
        for (size_t i = 0; i < count; i++)
            *ends->terms++ = score->residuals[i] / sqrt((double)config->space.n_cases);
    else
        ends->terms = append(ends->terms, score->residuals, count);
    if (shape.n_one_sided)
        ends->one_sided = append(ends->one_sided, score->residuals + count, shape.n_one_sided);
    ends->constraints = append(ends->constraints, score->constraints, shape.n_constraints);
}

double trial_scorer_stack(struct trial_scorer *scorer, const struct sample_table *samples,
                          size_t row) {
    const struct config *config = scorer->simulation.config;
    double objective = samples->objective[row];
    if (isnan(objective))
        return NAN;
    size_t context = (size_t)samples->context[row], *rows = trials_rows(samples, row);
    struct trial_shape shape = trial_scorer_shape(scorer, context);
    struct stack_ends ends = {scorer->terms, scorer->terms + shape.n_terms - shape.n_one_sided,
                              scorer->constraints};
    for (size_t k = 0; k < space_runs_per_point(&config->space); k++) {
        struct sample sample = samples_at(samples, rows[k]);
        scorer_score(&scorer->simulation, &sample);
        stack_case(config, case_shape(config, context, k), &scorer->simulation.score, &ends);
    }
    free(rows);
    return case_shape(config, context, 0).maximize ? objective : -objective;
}

void trial_scorer_screen(struct trial_scorer *scorer, size_t context, const double *point,
                         double *excesses) {
    const struct config *config = scorer->simulation.config;
    space_expand(&config->space, context, point, scorer->values);
    trial_screens_evaluate(config, context, scorer->values, excesses);
}

double trial_scorer_least_cost(const struct trial_scorer *scorer, size_t context) {
    const struct config *config = scorer->simulation.config;
    size_t count = space_runs_per_point(&config->space);
    if (!objective_formula(config->objective) || (count > 1 && config->over_cases != OVER_MEAN))
        return 0;
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += case_shape(config, context, k).least_cost;
    return sum / (double)count;
}
