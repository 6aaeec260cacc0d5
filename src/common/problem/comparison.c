#include "common/problem/comparison.h"

#include "common/base/memory.h"
#include "common/problem/pieces.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { SCALE_SAMPLES = 32 };
/* An equality on parameters holds to this share of the terms that it adds up. */
static const double rounding_share = 1e-12;
/* One on outputs holds to this share of its limit, which a number printed with 6 digits can meet.
 */
static const double output_share = 1e-5;

struct side {
    char *text;
    struct formula *formula;
};

const char *relation_end(const char *relation) {
    return relation + (relation[1] == '=' ? 2 : 1);
}

char *excerpt_copy(struct excerpt text) {
    while (text.start < text.end && isspace((unsigned char)*text.start))
        text.start++;
    while (text.start < text.end && isspace((unsigned char)text.end[-1]))
        text.end--;
    return memory_printf("%.*s", excerpt_length(text), text.start);
}

/* The mean size, over the box, of what is known without simulating: the gap between a screen's
 * sides, or the limit on an output. So "speed <= 6500" is broken by 0.01 at 6565. NaN if it is 0.
 */
static double typical_size(const struct side sides[2], const struct scope *scope) {
    const struct space *space = scope->space;
    double *row = NEW(double, space->n_values);
    struct rng rng = rng_make(0, 0);
    double total = 0, count = 0;
    for (size_t s = 0; s < SCALE_SAMPLES; s++) {
        space_draw(space, s % space_scenarios(space), &rng, row);
        double gap = 0;
        for (size_t k = 0; k < 2; k++) {
            struct formula *side = sides[k].formula;
            gap = (scope_needs_outputs(scope, side) ? 0 : formula_evaluate(side, row)) - gap;
        }
        total += isfinite(gap) ? fabs(gap) : 0;
        count += isfinite(gap) ? 1 : 0;
    }
    free(row);
    return isnormal(total) ? total / count : NAN;
}

/* Frees the text. */
static struct formula *compile_made(char *text, const struct scope *scope, struct error *error) {
    struct formula *formula = scope_compile(scope, text, error);
    free(text);
    return formula;
}

static bool is_text(const char *text, const struct space *space) {
    size_t i = space_find(space, text);
    return i < space->n_values ? space->parameters[i].labels != NULL : strpbrk(text, "\"'") == text;
}

/* Cuts "+- tolerance" off the text, and returns the tolerance. NULL if there is none. */
static const char *cut_tolerance(char *text) {
    static const char *const signs[] = {"+-", "+/-", "\u00b1"};
    for (size_t i = 0; i < LENGTH(signs); i++) {
        char *sign = strstr(text, signs[i]);
        if (sign) {
            *sign = '\0';
            return sign + strlen(signs[i]);
        }
    }
    return NULL;
}

static bool check_tolerance(const char *text, const struct scope *scope, struct error *error) {
    struct formula *tolerance = scope_compile(scope, text, error);
    bool valid = tolerance && (formula_uses(tolerance, 0, scope->n_names) ||
                               formula_evaluate(tolerance, NULL) > 0 ||
                               error_set(error, ERROR_USAGE, "a tolerance must be above 0"));
    formula_free(tolerance);
    return valid;
}

static bool choose_tolerance(struct comparison *comparison, const struct side sides[2],
                             const struct scope *scope, struct error *error) {
    bool simulated[] = {scope_needs_outputs(scope, sides[0].formula),
                        scope_needs_outputs(scope, sides[1].formula)};
    if (!simulated[0] && !simulated[1]) {
        struct formula *difference =
            compile_made(memory_printf("(%s)-(%s)", sides[0].text, sides[1].text), scope, error);
        comparison->size = difference ? pieces_magnitude(difference) : NULL;
        comparison->share = rounding_share;
        comparison->slack = DBL_EPSILON * fmax(comparison->scale, 0);
        formula_free(difference);
        return comparison->size || error_set(error, ERROR_USAGE, "the equality is too long");
    }
    if (isnan(comparison->scale) && !(simulated[0] && simulated[1]))
        return error_set(error, ERROR_USAGE,
                         "say how near to 0 is near enough, as in \"drift == 0 +- 0.01\"");
    comparison->share = output_share;
    comparison->size =
        compile_made(memory_printf("abs(%s)", sides[simulated[0] ? 1 : 0].text), scope, error);
    return comparison->size != NULL;
}

static bool compile_gap(struct comparison *comparison, struct side sides[2], char relation,
                        const struct scope *scope, struct error *error) {
    const char *tolerance = relation == '=' ? cut_tolerance(sides[1].text) : NULL;
    for (size_t k = 0; k < 2; k++)
        if (!(sides[k].formula = scope_compile(scope, sides[k].text, error)))
            return false;
    if (tolerance && !check_tolerance(tolerance, scope, error))
        return false;
    const char *left = sides[0].text, *right = sides[1].text;
    comparison->gap =
        compile_made(relation == '<'   ? memory_printf("(%s)-(%s)", left, right)
                     : relation == '>' ? memory_printf("(%s)-(%s)", right, left)
                                       : memory_printf("abs((%s)-(%s))-(%s)", left, right,
                                                       tolerance ? tolerance : "0"),
                     scope, error);
    comparison->scale = typical_size(sides, scope);
    return comparison->gap &&
           (relation != '=' || tolerance || choose_tolerance(comparison, sides, scope, error));
}

static bool compile_test(struct comparison *comparison, const char *text, const struct scope *scope,
                         struct error *error) {
    comparison->yes_or_no = true;
    comparison->gap = scope_compile(scope, text, error);
    if (!comparison->gap)
        return false;
    formula_free(comparison->gap);
    comparison->gap = compile_made(memory_printf("(%s)?-1:1", text), scope, error);
    return comparison->gap != NULL;
}

bool comparison_compile(struct comparison *comparison, struct excerpt text, const char *relation,
                        const struct scope *scope, struct error *error) {
    bool ordering = *relation == '<' || *relation == '>';
    *comparison = (struct comparison){.strict = ordering && relation[1] != '=', .scale = 1};
    if (!ordering && relation[1] != '=')
        return error_set(error, ERROR_USAGE, "compare with <=, >=, <, >, == or !=");
    struct side sides[] = {
        {.text = excerpt_copy((struct excerpt){text.start, relation})},
        {.text = excerpt_copy((struct excerpt){relation_end(relation), text.end})}};
    char *whole = excerpt_copy(text);
    bool test = *relation == '!' || (!ordering && (is_text(sides[0].text, scope->space) ||
                                                   is_text(sides[1].text, scope->space)));
    bool done = test ? compile_test(comparison, whole, scope, error)
                     : compile_gap(comparison, sides, *relation, scope, error);
    if (done && !formula_uses(comparison->gap, 0, scope->n_names))
        done = error_set(error, ERROR_USAGE, "\"%.200s\" names no parameter or output", whole);
    if (isnan(comparison->scale))
        comparison->scale = 1;
    for (size_t k = 0; k < LENGTH(sides); k++) {
        free(sides[k].text);
        formula_free(sides[k].formula);
    }
    free(whole);
    return done;
}

void comparison_free(struct comparison *comparison) {
    formula_free(comparison->gap);
    formula_free(comparison->size);
}

double comparison_excess(const struct comparison *comparison, double gap, const double *row) {
    gap -= comparison->slack;
    if (comparison->size)
        gap -= comparison->share * formula_evaluate(comparison->size, row);
    return gap == 0 && comparison->strict ? DBL_EPSILON : gap / comparison->scale;
}
