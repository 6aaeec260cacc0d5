#include "common/problem/objective.h"

#include "common/base/memory.h"
#include "common/problem/fit_formula.h"

#include <math.h>
#include <string.h>

struct term {
    struct target target;
    struct formula *measure;
};

struct terms {
    size_t count, capacity;
    struct term *items;
};

struct objective {
    struct scope scope;
    double *row; /* room for the scope's values */
    const struct trace_fits *fits;
    bool ignores_traces;
    bool maximize;
    const char *text;
    struct formula *formula; /* NULL with targets */
    struct pieces pieces;    /* of the cost that the formula or a lone target gives */
    struct fit_formula
        *fit_formulas;   /* of each context; they take their place if they have terms */
    struct terms shared; /* each context starts with a copy, and borrows their measures */
    struct terms *contexts;
    struct constraints constraints;      /* of every context */
    struct constraints *own_constraints; /* of each */
};

struct objective *objective_create(const struct space *space, size_t n_outputs,
                                   char *const *outputs, const struct trace_fits *fits) {
    struct objective *objective = NEW(struct objective, 1);
    objective->scope = scope_make(space, n_outputs, outputs);
    objective->fits = fits;
    objective->fit_formulas = NEW(struct fit_formula, space_scenarios(space));
    objective->row = NEW(double, objective->scope.n_names);
    objective->own_constraints = NEW(struct constraints, space_scenarios(space));
    objective->contexts = NEW(struct terms, space_scenarios(space));
    return objective;
}

static void drop_fit_formulas(struct objective *objective) {
    for (size_t c = 0; c < space_scenarios(objective->scope.space); c++)
        fit_formula_free(&objective->fit_formulas[c]);
}

/* All contexts get one or none does, as cases must have terms of one kind. */
static void make_fit_formulas(struct objective *objective) {
    bool all = true;
    for (size_t c = 0; all && c < space_scenarios(objective->scope.space); c++) {
        objective->fit_formulas[c] = fit_formula_make(&objective->scope, objective->fits, c,
                                                      objective->formula, objective->maximize);
        all = objective->fit_formulas[c].n_fits > 0;
    }
    if (!all)
        drop_fit_formulas(objective);
}

bool objective_set_formula(struct objective *objective, const char *text, bool maximize,
                           struct error *error) {
    objective->text = text;
    objective->maximize = maximize;
    objective->formula = scope_compile(&objective->scope, text, error);
    if (!objective->formula)
        return false;
    objective->pieces = pieces_of_sum(&objective->scope, objective->formula, maximize);
    make_fit_formulas(objective);
    return true;
}

/* The fit whose output is all of the formula, or NULL. */
static const struct trace_fit *fit_named(const struct objective *objective, size_t context,
                                         const struct formula *formula) {
    size_t name = formula_sole_name(formula), n_values = objective->scope.space->n_values;
    return name >= n_values ? trace_fits_find(objective->fits, context, name - n_values) : NULL;
}

void objective_inherit(struct objective *objective, size_t context) {
    const struct terms *shared = &objective->shared;
    objective->contexts[context] =
        (struct terms){shared->count, shared->count,
                       memory_clone(shared->items, shared->count, sizeof *shared->items)};
    for (size_t i = 0; i < shared->count; i++) {
        struct term *term = &objective->contexts[context].items[i];
        term->target.fit = fit_named(objective, context, term->measure);
        if (!isnan(term->target.sigma))
            target_set_sigma(&term->target, term->target.sigma);
    }
}

struct target *objective_aim(struct objective *objective, size_t context, char *name,
                             struct error *error) {
    bool shared = context == OBJECTIVE_EVERY_CONTEXT;
    struct terms *terms = shared ? &objective->shared : &objective->contexts[context];
    /* A case may also change a target of its context. */
    size_t inherited = objective->scope.space->n_cases ? terms->count : objective->shared.count;
    for (size_t i = 0; !shared && i < inherited; i++)
        if (strcmp(terms->items[i].target.name, name) == 0)
            return &terms->items[i].target;
    struct formula *measure = scope_compile(&objective->scope, name, error);
    if (!measure)
        return NULL;
    RESERVE(terms->items, terms->capacity, terms->count + 1);
    terms->items[terms->count] = (struct term){target_blank(name), measure};
    terms->items[terms->count].target.fit = fit_named(objective, shared ? 0 : context, measure);
    return &terms->items[terms->count++].target;
}

/* Contexts blend their residuals and cases stack them, and a sigma asks for a fit's uncertainty. */
void objective_split_target(struct objective *objective) {
    const struct terms *terms = &objective->contexts[0];
    if (space_scenarios(objective->scope.space) > 1 || terms->count != 1)
        return;
    const struct target *target = &terms->items->target;
    if (!isnan(target->value) && isnan(target->sigma))
        objective->pieces =
            pieces_of_miss(&objective->scope, terms->items->measure, target->value, target->weight);
}

bool objective_imply(struct objective *objective, const char *text, double slack,
                     struct error *error) {
    return constraints_imply(&objective->constraints, text, slack, &objective->scope, error);
}

bool objective_constrain(struct objective *objective, size_t context, const char *text,
                         struct error *error) {
    return constraints_add(context == OBJECTIVE_EVERY_CONTEXT
                               ? &objective->constraints
                               : &objective->own_constraints[context],
                           text, &objective->scope, error);
}

static void terms_free(struct terms *terms, size_t n_borrowed) {
    for (size_t i = n_borrowed; i < terms->count; i++)
        formula_free(terms->items[i].measure);
    free(terms->items);
}

void objective_free(struct objective *objective) {
    if (!objective)
        return;
    for (size_t c = 0; c < space_scenarios(objective->scope.space); c++) {
        terms_free(&objective->contexts[c], objective->shared.count);
        constraints_free(&objective->own_constraints[c]);
    }
    terms_free(&objective->shared, 0);
    constraints_free(&objective->constraints);
    pieces_free(&objective->pieces);
    drop_fit_formulas(objective);
    free(objective->fit_formulas);
    free(objective->own_constraints);
    formula_free(objective->formula);
    free(objective->contexts);
    free(objective->scope.names);
    free(objective->row);
    free(objective);
}

bool objective_uses(const struct objective *objective, size_t value) {
    bool used = (objective->formula && formula_uses(objective->formula, value, value + 1)) ||
                constraints_use(&objective->constraints, value);
    for (size_t c = 0; !used && c < space_scenarios(objective->scope.space); c++) {
        used = constraints_use(&objective->own_constraints[c], value);
        for (size_t i = 0; !used && i < objective->contexts[c].count; i++)
            used = formula_uses(objective->contexts[c].items[i].measure, value, value + 1);
    }
    return used;
}

void objective_ignore_traces(struct objective *objective) {
    objective->ignores_traces = true;
    drop_fit_formulas(objective);
}

static const struct trace_fit *modelled_fit(const struct objective *objective,
                                            const struct target *target) {
    return objective->ignores_traces ? NULL : target_fit(target);
}

static size_t count_points(const struct trace_fit *fit) {
    return fit && fit->kind != FIT_KGE ? fit->n_points : 1;
}

struct objective_shape objective_shape(const struct objective *objective, size_t context) {
    const struct terms *terms = &objective->contexts[context];
    const struct constraints *shared = &objective->constraints,
                             *own = &objective->own_constraints[context];
    struct objective_shape shape = {.maximize = objective->maximize,
                                    .n_targets = terms->count,
                                    .has_sigmas = terms->count > 0,
                                    .n_residuals = objective->pieces.count,
                                    .groups = objective->pieces.groups,
                                    .n_constraints = shared->n_output_pieces + own->n_output_pieces,
                                    .n_screens = shared->n_screen_pieces + own->n_screen_pieces};
    for (size_t i = 0; !shape.groups && i < terms->count; i++) {
        const struct target *target = &terms->items[i].target;
        size_t n_limits = target_count_limits(target);
        shape.n_one_sided += n_limits;
        const struct trace_fit *fit = modelled_fit(objective, target);
        shape.n_residuals += fit ? fit->count : n_limits ? n_limits : 1;
        if (n_limits || target->weight == 0)
            continue;
        shape.n_observations += count_points(fit);
        shape.has_sigmas &= !isnan(target->sigma);
    }
    const struct fit_formula *formula = &objective->fit_formulas[context];
    for (size_t k = 0; k < formula->n_fits; k++)
        shape.n_observations += count_points(formula->fits[k]);
    if (formula->n_fits) {
        shape.n_residuals = formula->n_terms;
        shape.groups = NULL;
        shape.least_cost = formula->least_cost;
        shape.rooted = formula->rooted;
    }
    return shape;
}

static const double *join_row(struct objective *objective, const double *values,
                              const double *outputs) {
    size_t n_values = objective->scope.space->n_values;
    memcpy(objective->row, values, n_values * sizeof *values);
    for (size_t i = n_values; i < objective->scope.n_names; i++)
        objective->row[i] = outputs[i - n_values];
    return objective->row;
}

static double term_cost(const struct term *term, const double *row) {
    return target_cost(&term->target, formula_evaluate(term->measure, row));
}

static void write_residuals(const struct objective *objective, const struct terms *terms,
                            const double *row, const double *trace_terms, double *residuals) {
    const struct term *end = terms->items + terms->count;
    for (const struct term *term = terms->items; term < end; term++) {
        const struct trace_fit *fit = modelled_fit(objective, &term->target);
        if (fit)
            residuals = trace_fit_residuals(fit, trace_terms, term_cost(term, row), residuals);
        else if (!isnan(term->target.value))
            *residuals++ = sqrt(term->target.weight) *
                           (formula_evaluate(term->measure, row) - term->target.value);
    }
    for (const struct term *term = terms->items; term < end; term++)
        if (isnan(term->target.value))
            residuals = target_limit_residuals(&term->target, formula_evaluate(term->measure, row),
                                               residuals);
}

/* Sums the violation of the screens, or of the other constraints, and writes their pieces'
 * excesses if there is room. NaN if an excess is not finite. */
static double judge(const struct objective *objective, size_t context, bool screens,
                    const double *row, double *excesses) {
    double violation = 0;
    const struct constraint *constraint;
    for (size_t i = 0; (constraint = objective_constraint(objective, context, i)); i++) {
        if (constraint->screen != screens)
            continue;
        double excess = constraint_excess(constraint, row);
        violation += isfinite(excess) ? fmax(excess, 0) : NAN;
        if (excesses)
            excesses = constraint_write_pieces(constraint, row, excess, excesses);
    }
    return violation;
}

bool objective_score(struct objective *objective, size_t context, const double *values,
                     const double *outputs, struct score *score) {
    const double *row = join_row(objective, values, outputs);
    const struct terms *terms = &objective->contexts[context];
    score->objective = objective->formula ? formula_evaluate(objective->formula, row) : 0;
    for (size_t i = 0; i < terms->count; i++)
        score->objective += term_cost(&terms->items[i], row);
    score->reward = objective->maximize ? score->objective : -score->objective;
    const double *trace_terms =
        score->traces.count == objective->fits->n_terms ? score->traces.values : NULL;
    if (score->residuals && terms->count && !objective->pieces.count)
        write_residuals(objective, terms, row, trace_terms, score->residuals);
    else if (score->residuals && objective->fit_formulas[context].n_fits)
        fit_formula_residuals(&objective->fit_formulas[context], row, trace_terms,
                              score->residuals);
    else if (score->residuals)
        pieces_evaluate(&objective->pieces, row, score->residuals);

    score->violation = judge(objective, context, false, row, score->constraints) +
                       judge(objective, context, true, row, NULL);
    score->feasible = score->violation == 0;
    return isfinite(score->objective) && !isnan(score->violation);
}

double objective_measure(struct objective *objective, size_t context, size_t index,
                         const double *values, const double *outputs) {
    return formula_evaluate(objective->contexts[context].items[index].measure,
                            join_row(objective, values, outputs));
}

void objective_screen(struct objective *objective, size_t context, const double *values,
                      double *excesses) {
    judge(objective, context, true, values, excesses);
}

const struct target *objective_target(const struct objective *objective, size_t context,
                                      size_t index) {
    return &objective->contexts[context].items[index].target;
}

const char *objective_formula(const struct objective *objective) {
    return objective->text;
}

const struct trace_fit *objective_formula_fit(const struct objective *objective, size_t context,
                                              size_t index) {
    const struct fit_formula *formula = &objective->fit_formulas[context];
    return index < formula->n_fits ? formula->fits[index] : NULL;
}

const struct constraint *objective_constraint(const struct objective *objective, size_t context,
                                              size_t index) {
    const struct constraints *list = &objective->constraints;
    if (index >= list->count && context != OBJECTIVE_EVERY_CONTEXT) {
        index -= list->count;
        list = &objective->own_constraints[context];
    }
    return index < list->count ? &list->items[index] : NULL;
}

const char *objective_screen_text(const struct objective *objective, size_t context, size_t piece) {
    for (size_t i = 0, count = 0;; i++) {
        const struct constraint *constraint = objective_constraint(objective, context, i);
        count += constraint->screen ? constraint_count_pieces(constraint) : 0;
        if (count > piece)
            return constraint->text;
    }
}

double objective_excess(struct objective *objective, const struct constraint *constraint,
                        const double *values, const double *outputs) {
    return constraint_excess(constraint,
                             constraint->screen ? values : join_row(objective, values, outputs));
}
