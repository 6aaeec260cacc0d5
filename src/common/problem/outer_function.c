#include "common/problem/outer_function.h"

#include "common/base/memory.h"
#include "common/problem/signs.h"

#include <math.h>

enum { MOST_LINKS = 16 };

/* One operation of the chain. */
struct link {
    struct excerpt argument;
    int direction; /* 0 if the operation is not known to be monotonic */
    bool curved;
    char *slope; /* a spelling, or NULL for 1 */
};

/* The only one of the separated parts that has a kink, or else an empty excerpt. */
static struct excerpt sole_kinked_part(struct excerpt excerpt, const char *separators) {
    struct excerpt found = {0};
    while (excerpt_length(excerpt)) {
        struct excerpt part = excerpt_take(&excerpt, separators);
        if (excerpt_has_kink(part) && found.start)
            return (struct excerpt){0};
        found = excerpt_has_kink(part) ? part : found;
    }
    return found;
}

static bool follows(struct excerpt whole, struct excerpt part, char symbol) {
    return part.start > whole.start && part.start[-1] == symbol;
}

static struct link offset_link(const struct signs *signs, struct excerpt sum) {
    struct excerpt term = sole_kinked_part(sum, "+-");
    if (!term.start)
        return (struct link){0};
    char *offset = excerpt_replace(sum, term, "0");
    bool constant = signs_is_constant(signs, excerpt_of(offset));
    free(offset);
    return (struct link){term, .direction = constant * (follows(sum, term, '-') ? -1 : 1)};
}

static struct link factor_link(const struct signs *signs, struct excerpt product) {
    struct excerpt factor = sole_kinked_part(product, "*/");
    if (!factor.start)
        return (struct link){0};
    char *weight = excerpt_replace(product, factor, "1");
    int sign = signs_of_constant(signs, excerpt_of(weight));
    if (!follows(product, factor, '/'))
        return (struct link){factor, sign, false, weight};
    char *slope = memory_printf("%s/(%.*s)^2", weight, excerpt_length(factor), factor.start);
    free(weight);
    return (struct link){factor, -sign * signs_never_negative(signs, factor), true, slope};
}

static struct link power_link(const struct signs *signs, struct excerpt base,
                              struct excerpt exponent) {
    int n_base = excerpt_length(base), n_exponent = excerpt_length(exponent);
    if (excerpt_has_kink(exponent)) {
        char *rate = memory_printf("log(%.*s)", n_base, base.start);
        struct link link = {exponent, signs_of_constant(signs, excerpt_of(rate)), true,
                            memory_printf("%s*(%.*s)^(%.*s)", rate, n_base, base.start, n_exponent,
                                          exponent.start)};
        free(rate);
        return link;
    }
    if (!signs_never_negative(signs, base))
        return (struct link){0};
    return (struct link){base, signs_of_constant(signs, exponent), true,
                         memory_printf("(%.*s)*(%.*s)^((%.*s)-1)", n_exponent, exponent.start,
                                       n_base, base.start, n_exponent, exponent.start)};
}

static struct link call_link(const struct signs *signs, struct excerpt call) {
    static const struct {
        const char *name, *slope; /* the argument follows the slope's spelling */
    } rising[] = {{"log", "1/"},         {"ln", "1/"},         {"log10", "1/log(10)/"},
                  {"log2", "1/log(2)/"}, {"sqrt", "0.5/sqrt"}, {"exp", "exp"}};
    struct excerpt inside;
    if (excerpt_is_call(call, "pow", &inside)) {
        struct excerpt base = excerpt_take(&inside, ",");
        return power_link(signs, base, inside);
    }
    for (size_t i = 0; i < LENGTH(rising); i++)
        if (excerpt_is_call(call, rising[i].name, &inside))
            return (struct link){
                inside, 1, true,
                memory_printf("%s(%.*s)", rising[i].slope, excerpt_length(inside), inside.start)};
    return (struct link){0};
}

static struct link outermost_link(const struct signs *signs, struct excerpt excerpt) {
    excerpt = excerpt_unwrap(excerpt);
    if (!excerpt_has_kink(excerpt) || excerpt_is_condition(excerpt))
        return (struct link){0};
    if (excerpt_find(excerpt, "+-") != excerpt.end)
        return offset_link(signs, excerpt);
    if (excerpt_find(excerpt, "*/") != excerpt.end)
        return factor_link(signs, excerpt);
    if (*excerpt.start == '-' || *excerpt.start == '+')
        return (struct link){{excerpt.start + 1, excerpt.end},
                             .direction = *excerpt.start == '-' ? -1 : 1};
    if (excerpt_find(excerpt, "^") == excerpt.end)
        return call_link(signs, excerpt);
    struct excerpt base = excerpt_take(&excerpt, "^");
    return power_link(signs, base, excerpt);
}

/* False if the link does not belong to a monotonic function, or its slope is too long. */
static bool append(struct outer_function *outer, const struct formula *formula, struct link link) {
    if (!link.direction)
        return false;
    if (link.slope) {
        struct formula *slope = formula_respell(formula, link.slope);
        if (!slope)
            return false;
        outer->slopes = memory_resize(outer->slopes, outer->count + 1, sizeof(struct formula *));
        outer->slopes[outer->count++] = slope;
    }
    outer->argument = link.argument;
    outer->direction *= link.direction;
    return true;
}

/* As in abs(e)^2, log(abs(e)) or log(max(e, 1e-12)): the kink is smoothed away or only a guard, and
 * the search does better with the whole, whose scale it can then fit. */
static bool has_one_smooth_part(const struct signs *signs, struct excerpt call) {
    struct excerpt inside;
    call = excerpt_unwrap(call);
    if (!excerpt_is_call(call, "abs", &inside) && !excerpt_is_call(call, "max", &inside) &&
        !excerpt_is_call(call, "min", &inside))
        return false;
    if (excerpt_has_kink(inside))
        return false;
    size_t varying = 0;
    while (varying < 2 && excerpt_length(inside))
        varying += !signs_is_constant(signs, excerpt_take(&inside, ","));
    return varying < 2;
}

struct outer_function outer_function_find(const struct scope *scope,
                                          const struct formula *formula) {
    struct signs signs = {scope, formula};
    struct outer_function outer = {excerpt_of(formula_spelling(formula)), .direction = 1};
    bool curved = false, appended = true;
    for (size_t i = 0; appended && i < MOST_LINKS; i++) {
        struct link link = outermost_link(&signs, outer.argument);
        appended = append(&outer, formula, link);
        curved |= appended && link.curved;
        free(link.slope);
    }
    if (!curved || has_one_smooth_part(&signs, outer.argument))
        outer_function_free(&outer);
    return outer;
}

void outer_function_free(struct outer_function *outer) {
    for (size_t i = 0; i < outer->count; i++)
        formula_free(outer->slopes[i]);
    free(outer->slopes);
    *outer = (struct outer_function){0};
}

double outer_function_slope(const struct outer_function *outer, const double *row) {
    double slope = 1;
    for (size_t i = 0; i < outer->count; i++)
        slope *= formula_evaluate(outer->slopes[i], row);
    return fabs(slope);
}
