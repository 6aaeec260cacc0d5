#include "common/problem/constraint.h"

#include "common/base/memory.h"
#include "common/base/rng.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { SCALE_SAMPLES = 32 };

struct formula *scope_compile(const struct scope *scope, const char *text, struct error *error) {
    struct formula *formula = formula_compile(text, scope->n_names, scope->names, error);
    for (size_t i = 0; formula && i < scope->space->n_values; i++) {
        const struct parameter *parameter = &scope->space->parameters[i];
        if (parameter->labels && formula_uses(formula, i, i + 1) &&
            !parameter_check_numeric(parameter, error)) {
            formula_free(formula);
            return NULL;
        }
    }
    return formula;
}

/* The next comparison or connective outside parentheses, or the text's end. */
static const char *next_relation(const char *text) {
    for (int depth = 0; *text && (depth != 0 || !strchr("<>=!&|?", *text)); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

static const char *skip_relation(const char *relation) {
    return relation + (relation[1] == '=' ? 2 : 1);
}

static char *trimmed(const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return memory_printf("%.*s", (int)(end - start), start);
}

static struct formula *compile_side(const char *start, const char *end, const struct scope *scope,
                                    struct error *error) {
    char *text = trimmed(start, end);
    struct formula *side = scope_compile(scope, text, error);
    free(text);
    return side;
}

static bool needs_outputs(const struct formula *side, const struct scope *scope) {
    return formula_uses(side, scope->space->n_values, scope->n_names);
}

/* The mean size, over the box, of what is known without simulating: the gap between a screen's
 * sides, or the limit on an output. So "speed <= 6500" is broken by 0.01 at 6565. */
static double typical_size(const struct constraint *constraint, const struct scope *scope) {
    const struct space *space = scope->space;
    struct formula *sides[] = {constraint->lesser, constraint->greater};
    double *point = NEW(double, space->dim), *row = NEW(double, space->n_values);
    struct rng rng = rng_make(0, 0);
    double total = 0, count = 0;
    for (size_t s = 0; s < SCALE_SAMPLES; s++) {
        for (size_t d = 0; d < space->dim; d++)
            point[d] = axis_from_unit(&space->axes[d], rng_uniform(&rng));
        space_expand(space, s % space->n_contexts, point, row);
        double gap = 0;
        for (size_t k = 0; k < LENGTH(sides); k++)
            gap = (needs_outputs(sides[k], scope) ? 0 : formula_evaluate(sides[k], row)) - gap;
        total += isfinite(gap) ? fabs(gap) : 0;
        count += isfinite(gap) ? 1 : 0;
    }
    free(point);
    free(row);
    return isnormal(total) ? total / count : 1;
}

static void constraint_free(struct constraint *constraint) {
    free(constraint->text);
    formula_free(constraint->lesser);
    formula_free(constraint->greater);
}

static bool compile(struct constraint *constraint, const char *start, const char *relation,
                    const char *end, const struct scope *scope, struct error *error) {
    struct formula *left = compile_side(start, relation, scope, error);
    struct formula *right = left ? compile_side(skip_relation(relation), end, scope, error) : NULL;
    *constraint = (struct constraint){.text = trimmed(start, end),
                                      .lesser = *relation == '<' ? left : right,
                                      .greater = *relation == '<' ? right : left,
                                      .strict = relation[1] != '='};
    if (!right)
        return false;
    if (!formula_uses(left, 0, scope->n_names) && !formula_uses(right, 0, scope->n_names))
        return error_set(error, ERROR_USAGE, "\"%.200s\" names no parameter or output",
                         constraint->text);
    constraint->scale = typical_size(constraint, scope);
    return true;
}

/* Only one inequality or one range has an excess that can steer a search. */
static bool check_form(const char *text, struct error *error) {
    size_t count = 0;
    const char *first = next_relation(text);
    bool joined = strstr(text, " and ") || strstr(text, " or ");
    for (const char *at = first; *at; at = next_relation(skip_relation(at)), count++) {
        if (*at == '=' || *at == '!')
            return error_set(error, ERROR_USAGE,
                             "compare with <=, >=, < or >; for an equality give a margin, as in "
                             "\"abs(a - b) <= 0.01\"");
        joined |= (*at != '<' && *at != '>') || *at != *first;
    }
    if (count == 0 || count > 2 || joined)
        return error_set(
            error, ERROR_USAGE,
            "a constraint is one inequality, as in \"a + b <= 5\", or one range, as in "
            "\"1 <= a <= 2\"; list several as [\"a <= 1\", \"b >= 2\"]");
    return true;
}

bool constraints_add(struct constraints *constraints, struct constraints *screens, const char *text,
                     const struct scope *scope, struct error *error) {
    if (!check_form(text, error))
        return false;
    for (const char *relation = next_relation(text); *relation;) {
        const char *end = next_relation(skip_relation(relation));
        struct constraint constraint;
        if (!compile(&constraint, text, relation, end, scope, error)) {
            constraint_free(&constraint);
            return false;
        }
        bool simulated =
            needs_outputs(constraint.lesser, scope) || needs_outputs(constraint.greater, scope);
        struct constraints *list = simulated ? constraints : screens;
        RESERVE(list->items, list->capacity, list->count + 1);
        list->items[list->count++] = constraint;
        text = skip_relation(relation);
        relation = end;
    }
    return true;
}

void constraints_free(struct constraints *constraints) {
    for (size_t i = 0; i < constraints->count; i++)
        constraint_free(&constraints->items[i]);
    free(constraints->items);
}

double constraint_excess(const struct constraint *constraint, const double *row) {
    double gap =
        formula_evaluate(constraint->lesser, row) - formula_evaluate(constraint->greater, row);
    return gap == 0 && constraint->strict ? DBL_EPSILON : gap / constraint->scale;
}
