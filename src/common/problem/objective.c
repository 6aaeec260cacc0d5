#include "common/problem/objective.h"

#include "common/base/memory.h"
#include "common/config/sections.h"
#include "common/problem/constraint.h"

#include <math.h>
#include <string.h>

/* The excess of a screen that cannot be computed. Searches need it finite. */
#define UNDEFINED_EXCESS 1e6

struct term {
    struct target target; /* its name is the config tree's */
    struct formula *measure;
};

struct terms {
    size_t count;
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

static struct formula *compile(const struct objective *objective, const char *text,
                               const struct config_node *place, struct error *error) {
    struct formula *formula = scope_compile(&objective->scope, text, error);
    if (!formula)
        node_blame(place, error);
    return formula;
}

static bool read_target(struct config_node *item, struct target *target, struct error *error) {
    if (item->kind != NODE_TABLE)
        return node_number(item, NULL, NODE_ANY, &target->value, error);
    return node_number(item, "value", NODE_ANY, &target->value, error) &&
           node_number(item, "weight", 0, 1e300, &target->weight, error) &&
           node_check_keys(item, error) &&
           (!isnan(target->value) || node_require(item, "value", "0", error));
}

/* Adds the targets of `parent` to the terms, or changes the value or weight of those there. */
static bool read_targets(struct config_node *parent, const struct objective *objective,
                         struct terms *terms, struct error *error) {
    struct config_node *table = NULL;
    if (!node_table(parent, "targets", &table, error))
        return false;
    if (!table)
        return true;
    if (objective->formula)
        return node_fail(table, error, "give only one of maximize, minimize and targets");
    size_t n_inherited = terms->count;
    terms->items = memory_resize(terms->items, terms->count + table->count, sizeof *terms->items);
    for (size_t k = 0; k < table->count; k++) {
        struct config_node *item = table->items[k];
        size_t i = 0;
        while (i < n_inherited && strcmp(terms->items[i].target.name, item->key) != 0)
            i++;
        if (i == n_inherited) {
            i = terms->count++;
            terms->items[i] = (struct term){.target = {item->key, .value = NAN, .weight = 1}};
        }
        struct term *term = &terms->items[i];
        if (!read_target(item, &term->target, error))
            return false;
        if (!term->measure)
            term->measure = compile(objective, item->key, item, error);
        if (!term->measure)
            return false;
    }
    return true;
}

static bool read_goal(struct config_node *table, struct objective *objective, struct error *error) {
    struct config_node *highest = node_find(table, "maximize");
    struct config_node *lowest = node_find(table, "minimize");
    node_find(table, "targets");
    node_find(table, "constraints");
    if (!node_check_keys(table, error))
        return false;
    if (highest && lowest)
        return node_fail(lowest, error, "give only one of maximize, minimize and targets");
    struct config_node *goal = highest ? highest : lowest;
    objective->maximize = highest != NULL;
    if (!node_text(goal, NULL, &objective->text, error))
        return false;
    if (goal)
        objective->formula = compile(objective, objective->text, goal, error);
    return (!goal || objective->formula) &&
           read_targets(table, objective, &objective->shared, error);
}

/* `place` is blamed for a context that is left without a goal. */
static bool read_context_goals(struct config_node *contexts, const struct config_node *place,
                               struct objective *objective, struct error *error) {
    size_t total = 0;
    for (size_t c = 0; c < objective->scope.space->n_contexts; c++) {
        struct config_node *context = contexts ? contexts->items[c] : NULL;
        struct terms *terms = &objective->contexts[c];
        terms->count = objective->shared.count;
        terms->items = memory_clone(objective->shared.items, terms->count, sizeof *terms->items);
        if (!read_targets(context, objective, terms, error))
            return false;
        if (!objective->formula && terms->count == 0)
            return node_fail(c ? context : place, error,
                             "a goal is missing; give one of maximize = \"formula\", minimize = "
                             "\"formula\" and targets = { output = value } in [objective]");
        total += terms->count;
        if (total > CONFIG_MAX_TARGETS)
            return node_fail(place, error, "more targets over all contexts than the limit of %d",
                             CONFIG_MAX_TARGETS);
    }
    return true;
}

static bool read_constraints(struct config_node *list, struct objective *objective,
                             struct error *error) {
    if (node_list_count(list) > CONFIG_MAX_CONSTRAINTS)
        return node_fail(list, error, "more than the limit of %d", CONFIG_MAX_CONSTRAINTS);
    for (size_t i = 0; i < node_list_count(list); i++) {
        struct config_node *item = node_list_item(list, i);
        const char *text = NULL;
        if (!node_text(item, NULL, &text, error))
            return false;
        if (!constraints_add(&objective->constraints, &objective->screens, text, &objective->scope,
                             error))
            return node_blame(item, error);
    }
    return true;
}

bool objective_read(struct config_node *table, struct config_node *contexts, struct config *config,
                    struct error *error) {
    const struct space *space = &config->space;
    size_t n_names = space->n_values + config->simulator.n_outputs;
    struct objective *objective = config->objective = NEW(struct objective, 1);
    objective->scope = (struct scope){space, n_names, NEW(const char *, n_names)};
    for (size_t i = 0; i < n_names; i++)
        objective->scope.names[i] = config_name(config, i);
    objective->row = NEW(double, n_names);
    objective->contexts = NEW(struct terms, space->n_contexts);
    return read_goal(table, objective, error) &&
           read_context_goals(contexts, table ? table : config->root, objective, error) &&
           read_constraints(node_find(table, "constraints"), objective, error);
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
