#include "common/problem/signs.h"

#include "common/base/memory.h"

#include <string.h>

int signs_of_constant(const struct signs *signs, struct excerpt excerpt) {
    const struct space *space = signs->scope->space;
    char *text = memory_printf("%.*s", excerpt_length(excerpt), excerpt.start);
    struct formula *constant = formula_respell(signs->formula, text);
    bool known = constant && !scope_needs_outputs(signs->scope, constant);
    bool positive = known, negative = known;
    for (size_t c = 0; c < space_scenarios(space) && (positive || negative); c++) {
        double value = formula_evaluate(constant, space->fixed + c * space->n_values);
        positive &= value >= 0;
        negative &= value <= 0;
    }
    formula_free(constant);
    free(text);
    return positive ? 1 : -negative;
}

bool signs_is_constant(const struct signs *signs, struct excerpt excerpt) {
    char *size = memory_printf("abs(%.*s)", excerpt_length(excerpt), excerpt.start);
    bool constant = signs_of_constant(signs, excerpt_of(size)) != 0;
    free(size);
    return constant;
}

/* Whether any of the separated parts gives this answer to signs_never_negative. */
static bool any_part(const struct signs *signs, struct excerpt list, const char *separators,
                     bool answer) {
    while (excerpt_length(list))
        if (signs_never_negative(signs, excerpt_take(&list, separators)) == answer)
            return true;
    return false;
}

/* max(a, b) - min(a, b) */
static bool is_spread(struct excerpt difference) {
    struct excerpt first = excerpt_take(&difference, "-"), highest, lowest;
    return excerpt_is_call(first, "max", &highest) && excerpt_is_call(difference, "min", &lowest) &&
           excerpt_length(highest) == excerpt_length(lowest) &&
           memcmp(highest.start, lowest.start, (size_t)excerpt_length(lowest)) == 0;
}

static bool call_is_never_negative(const struct signs *signs, struct excerpt call) {
    struct excerpt inside;
    if (excerpt_is_call(call, "max", &inside))
        return any_part(signs, inside, ",", true);
    if (excerpt_is_call(call, "min", &inside) || excerpt_is_call(call, "sum", &inside) ||
        excerpt_is_call(call, "avg", &inside))
        return !any_part(signs, inside, ",", false);
    return excerpt_is_call(call, "abs", &inside) || excerpt_is_call(call, "sqrt", &inside) ||
           excerpt_is_call(call, "exp", &inside) || excerpt_is_call(call, "hypot", &inside) ||
           signs_of_constant(signs, call) > 0;
}

bool signs_never_negative(const struct signs *signs, struct excerpt excerpt) {
    excerpt = excerpt_unwrap(excerpt);
    if (excerpt_is_condition(excerpt) || *excerpt.start == '-' || *excerpt.start == '+')
        return signs_of_constant(signs, excerpt) > 0;
    if (excerpt_find(excerpt, "-") != excerpt.end)
        return is_spread(excerpt) || signs_of_constant(signs, excerpt) > 0;
    if (excerpt_find(excerpt, "+*/") != excerpt.end)
        return !any_part(signs, excerpt, "+*/", false);
    if (excerpt_find(excerpt, "^") == excerpt.end)
        return call_is_never_negative(signs, excerpt);
    struct excerpt base = excerpt_take(&excerpt, "^");
    return (excerpt_length(excerpt) == 1 && *excerpt.start == '2') ||
           signs_never_negative(signs, base);
}
