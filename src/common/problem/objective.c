#include "common/problem/objective.h"

#include "common/base/memory.h"
#include "common/problem/constraint.h"

#include <math.h>
#include <string.h>

/* The excess of a screen that cannot be computed. Searches need it finite. */
#define UNDEFINED_EXCESS 1e6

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
    bool maximize;
    const char *text;
    struct formula *formula; /* NULL with targets */
    struct terms shared;     /* each context starts with a copy, and borrows their measures */
    struct terms *contexts;
    struct constraints constraints, screens;
};

struct objective *objective_create(const struct space *space, size_t n_outputs,
                                   char *const *outputs) {
    size_t n_values = space->n_values, n_names = n_values + n_outputs;
    struct objective *objective = NEW(struct objective, 1);
    objective->scope = (struct scope){space, n_names, NEW(const char *, n_names)};
    for (size_t i = 0; i < n_names; i++)
        objective->scope.names[i] =
            i < n_values ? space->parameters[i].name : outputs[i - n_values];
    objective->row = NEW(double, n_names);
    objective->contexts = NEW(struct terms, space->n_contexts);
    return objective;
}

bool objective_set_formula(struct objective *objective, const char *text, bool maximize,
                           struct error *error) {
    objective->text = text;
    objective->maximize = maximize;
    objective->formula = scope_compile(&objective->scope, text, error);
    return objective->formula != NULL;
}

void objective_inherit(struct objective *objective, size_t context) {
    const struct terms *shared = &objective->shared;
    objective->contexts[context] =
        (struct terms){shared->count, shared->count,
                       memory_clone(shared->items, shared->count, sizeof *shared->items)};
}

struct target *objective_aim(struct objective *objective, size_t context, char *name,
                             struct error *error) {
    bool shared = context == OBJECTIVE_EVERY_CONTEXT;
    struct terms *terms = shared ? &objective->shared : &objective->contexts[context];
    for (size_t i = 0; !shared && i < objective->shared.count; i++)
        if (strcmp(terms->items[i].target.name, name) == 0)
            return &terms->items[i].target;
    struct formula *measure = scope_compile(&objective->scope, name, error);
    if (!measure)
        return NULL;
    RESERVE(terms->items, terms->capacity, terms->count + 1);
    terms->items[terms->count] = (struct term){{name, .value = NAN, .weight = 1}, measure};
    return &terms->items[terms->count++].target;
}

bool objective_constrain(struct objective *objective, const char *text, struct error *error) {
    return constraints_add(&objective->constraints, &objective->screens, text, &objective->scope,
                           error);
}

static void terms_free(struct terms *terms, size_t n_borrowed) {
    for (size_t i = n_borrowed; i < terms->count; i++)
        formula_free(terms->items[i].measure);
    free(terms->items);
}

void objective_free(struct objective *objective) {
    if (!objective)
        return;
    for (size_t c = 0; c < objective->scope.space->n_contexts; c++)
        terms_free(&objective->contexts[c], objective->shared.count);
    terms_free(&objective->shared, 0);
    constraints_free(&objective->constraints);
    constraints_free(&objective->screens);
    formula_free(objective->formula);
    free(objective->contexts);
    free(objective->scope.names);
    free(objective->row);
    free(objective);
}

struct objective_shape objective_shape(const struct objective *objective, size_t context) {
    return (struct objective_shape){.maximize = objective->maximize,
                                    .n_residuals = objective->contexts[context].count,
                                    .n_constraints = objective->constraints.count,
                                    .n_screens = objective->screens.count};
}

bool objective_score(struct objective *objective, size_t context, const double *values,
                     const double *outputs, struct score *score) {
    double *row = objective->row;
    size_t n_values = objective->scope.space->n_values;
    memcpy(row, values, n_values * sizeof *row);
    for (size_t i = n_values; i < objective->scope.n_names; i++)
        row[i] = outputs[i - n_values];

    score->objective = objective->formula ? formula_evaluate(objective->formula, row) : 0;
    const struct terms *terms = &objective->contexts[context];
    for (size_t i = 0; i < terms->count; i++) {
        const struct term *term = &terms->items[i];
        double miss = formula_evaluate(term->measure, row) - term->target.value;
        score->objective += term->target.weight * miss * miss;
        if (score->residuals)
            score->residuals[i] = sqrt(term->target.weight) * miss;
    }
    score->reward = objective->maximize ? score->objective : -score->objective;

    bool finite = isfinite(score->objective);
    score->feasible = true;
    for (size_t i = 0; i < objective->constraints.count; i++) {
        double excess = constraint_excess(&objective->constraints.items[i], row);
        finite &= isfinite(excess) != 0;
        score->feasible &= excess <= 0;
        if (score->constraints)
            score->constraints[i] = excess;
    }
    for (size_t i = 0; i < objective->screens.count; i++)
        score->feasible &= constraint_excess(&objective->screens.items[i], row) <= 0;
    return finite;
}

void objective_screen(struct objective *objective, const double *values, double *excesses) {
    for (size_t i = 0; i < objective->screens.count; i++) {
        double excess = constraint_excess(&objective->screens.items[i], values);
        excesses[i] = isfinite(excess) ? excess : excess < 0 ? -UNDEFINED_EXCESS : UNDEFINED_EXCESS;
    }
}

const struct target *objective_target(const struct objective *objective, size_t context,
                                      size_t index) {
    return &objective->contexts[context].items[index].target;
}

const char *objective_formula(const struct objective *objective) {
    return objective->text;
}

const char *objective_constraint_text(const struct objective *objective, size_t index) {
    return objective->constraints.items[index].text;
}

const char *objective_screen_text(const struct objective *objective, size_t index) {
    return objective->screens.items[index].text;
}
