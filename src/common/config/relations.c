/* Reads the keys of [parameters] that tie one to others: `formula`, `order` and `max_change`. */
#include "common/config/sections.h"

#include "common/base/memory.h"
#include "common/text/number.h"

#include <float.h>
#include <math.h>

enum { TRIAL_POINTS = 1000 };

/* NULL unless the parameter's table has this key. */
static struct config_node *key_of(const struct parameter *parameter, const char *key) {
    const struct config_node *table = parameter->place;
    size_t index = table->kind == NODE_TABLE ? node_index(table, key) : table->count;
    return index < table->count ? table->items[index] : NULL;
}

static const struct parameter *derived_at(const struct space *space, size_t k) {
    return &space->parameters[space->derivations[k].value];
}

static bool compile(struct space *space, size_t index, const struct scope *scope,
                    struct error *error) {
    const struct parameter *parameter = &space->parameters[index];
    struct config_node *node = key_of(parameter, "formula");
    const char *text = NULL;
    if (!node_text(node, NULL, &text, error))
        return false;
    if (!isnan(parameter->start))
        return node_fail(node, error, "%s is derived, so nothing else can set it", parameter->name);
    struct formula *formula = scope_compile(scope, text, error);
    if (!formula)
        return node_blame(node, error);
    space->derivations[space->n_derivations++] = (struct derivation){index, formula};
    return true;
}

/* The first derivation from `first` on whose value this one uses, or their count. */
static size_t find_needed(const struct space *space, size_t k, size_t first) {
    for (; first < space->n_derivations; first++) {
        size_t value = space->derivations[first].value;
        if (formula_uses(space->derivations[k].formula, value, value + 1))
            break;
    }
    return first;
}

/* Fills each place with a derivation that needs none of the later ones. */
static bool sort_derivations(struct space *space, struct error *error) {
    size_t count = space->n_derivations;
    for (size_t place = 0; place < count; place++) {
        size_t k = place;
        for (size_t steps = 0, needed; (needed = find_needed(space, k, place)) < count; k = needed)
            if (++steps > count)
                return node_fail(key_of(derived_at(space, k), "formula"), error,
                                 "%s depends on itself", derived_at(space, k)->name);
        struct derivation ready = space->derivations[k];
        space->derivations[k] = space->derivations[place];
        space->derivations[place] = ready;
    }
    return true;
}

static void mark_fractions(struct space *space) {
    bool *whole = NEW(bool, space->n_values);
    for (size_t i = 0; i < space->n_values; i++)
        whole[i] = !parameter_is_real(&space->parameters[i]) && !space->parameters[i].pointed;
    for (size_t k = 0; k < space->n_derivations; k++) {
        size_t i = space->derivations[k].value;
        whole[i] = formula_is_whole(space->derivations[k].formula, whole);
        space->parameters[i].pointed = !whole[i];
    }
    free(whole);
}

static bool check_computable(const struct space *space, struct error *error) {
    double *values = NEW(double, space->n_values);
    struct rng rng = rng_make(0, 0);
    size_t k = 0;
    for (size_t trial = 0; trial < TRIAL_POINTS && k < space->n_derivations; trial++) {
        space_draw(space, trial % space_scenarios(space), &rng, values);
        while (k < space->n_derivations && isfinite(values[space->derivations[k].value]))
            k++;
    }
    free(values);
    return k == space->n_derivations ||
           node_fail(key_of(derived_at(space, k), "formula"), error,
                     "gives no finite number at any of %d random points", TRIAL_POINTS);
}

bool relations_derive(struct space *space, struct error *error) {
    struct scope scope = scope_make(space, 0, NULL);
    space->derivations = NEW(struct derivation, space->n_values);
    bool done = true;
    for (size_t i = 0; done && i < space->n_values; i++)
        done = !space->parameters[i].derived || compile(space, i, &scope, error);
    free(scope.names);
    if (!done || !sort_derivations(space, error))
        return false;
    mark_fractions(space);
    return check_computable(space, error);
}

const char *relations_formula(const struct parameter *parameter) {
    return key_of(parameter, "formula")->text;
}

/* Frees the text. */
static bool imply(struct objective *objective, const struct config_node *node, char *text,
                  double slack, struct error *error) {
    bool done = objective_imply(objective, text, slack, error) || node_blame(node, error);
    free(text);
    return done;
}

static bool limit_derived(struct objective *objective, const struct parameter *parameter,
                          struct error *error) {
    struct config_node *nodes[] = {key_of(parameter, "min"), key_of(parameter, "max")};
    double limits[] = {-INFINITY, INFINITY};
    for (size_t k = 0; k < LENGTH(nodes); k++)
        if (nodes[k] && !(node_number(nodes[k], NULL, NODE_ANY, &limits[k], error) &&
                          imply(objective, nodes[k],
                                memory_printf("%s %s %s", parameter->name,
                                              k ? "<=" : ">=", number_format(limits[k]).text),
                                0, error)))
            return false;
    return limits[0] < limits[1] || node_fail(parameter->place, error, "min must be below max");
}

static struct axis value_range(const struct parameter *parameter) {
    if (!parameter->free)
        return (struct axis){.min = parameter->start, .max = parameter->start};
    if (!parameter->n_choices)
        return parameter->axis;
    return (struct axis){.min = parameter->choices[0],
                         .max = parameter->choices[parameter->n_choices - 1]};
}

/* What a curve's keys ask of each next value, and the values that this leaves to the latest. */
struct curve {
    struct config_node *order, *max_change;
    double least_change, most_change;
    struct axis reachable;
};

static bool read_curve(const struct parameter *first, struct curve *curve, struct error *error) {
    static const char *const orders[] = {"rising", "falling", NULL};
    int order = -1;
    double change = INFINITY;
    *curve = (struct curve){.order = key_of(first, "order"),
                            .max_change = key_of(first, "max_change"),
                            .reachable = value_range(first)};
    if (!node_choice(curve->order, NULL, orders, &order, error) ||
        !node_number(curve->max_change, NULL, 1e-300, 1e300, &change, error))
        return false;
    curve->least_change = order == 0 ? 0 : -change;
    curve->most_change = order == 1 ? 0 : change;
    return !first->labels || !(curve->order || curve->max_change) ||
           node_fail(first->place, error, "order and max_change need numbers, not text");
}

static bool extend_curve(struct objective *objective, struct curve *curve,
                         const struct parameter *next, struct error *error) {
    const char *name = next->name, *previous = next[-1].name;
    struct axis range = value_range(next), *reachable = &curve->reachable;
    /* 0.4 - 0.3 is a little more than 0.1. */
    double slack =
        2 * DBL_EPSILON *
        (fmax(fabs(range.min), fabs(range.max)) + fmax(fabs(reachable->min), fabs(reachable->max)));
    reachable->min = fmax(range.min, reachable->min + curve->least_change - slack);
    reachable->max = fmin(range.max, reachable->max + curve->most_change + slack);
    if (reachable->min > reachable->max)
        return node_fail(next->place, error, "no value of %s can follow those before it", name);
    if (curve->max_change && next->free && !next->n_choices &&
        range.step > curve->max_change->number)
        return node_fail(curve->max_change, error, "is less than one step");
    if (curve->order &&
        !imply(objective, curve->order,
               memory_printf("%s %s %s", name, curve->most_change > 0 ? ">=" : "<=", previous), 0,
               error))
        return false;
    if (!curve->max_change)
        return true;
    struct number_text limit = number_format(curve->max_change->number);
    char *text = !curve->order ? memory_printf("abs(%s - %s) <= %s", name, previous, limit.text)
                 : curve->most_change > 0
                     ? memory_printf("%s - %s <= %s", name, previous, limit.text)
                     : memory_printf("%s - %s <= %s", previous, name, limit.text);
    return imply(objective, curve->max_change, text, slack, error);
}

bool relations_constrain(struct config *config, struct error *error) {
    const struct space *space = &config->space;
    struct curve curve = {0};
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        bool follows = i > 0 && parameter[-1].place == parameter->place;
        if (parameter->derived ? !limit_derived(config->objective, parameter, error)
            : follows          ? !extend_curve(config->objective, &curve, parameter, error)
                               : !read_curve(parameter, &curve, error))
            return false;
    }
    return true;
}
