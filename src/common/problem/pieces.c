#include "common/problem/pieces.h"

#include "common/base/memory.h"
#include "common/problem/signs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_PIECES = 1000,
    MOST_COMBINATIONS = 64,    /* a sum of n absolute values is the largest of 2^n pieces */
    MOST_CHARACTERS = 1 << 21, /* that are read in all */
};

struct piece {
    char *text;
    bool opens_group;
};

struct sum {
    size_t count, capacity;
    struct piece *items;
};

struct splitter {
    struct signs signs;
    size_t characters;
};

static void add(struct sum *sum, char *text, bool opens_group) {
    RESERVE(sum->items, sum->capacity, sum->count + 1);
    sum->items[sum->count++] = (struct piece){text, opens_group};
}

static void sum_free(struct sum *sum) {
    for (size_t i = 0; i < sum->count; i++)
        free(sum->items[i].text);
    free(sum->items);
}

static struct sum whole(struct excerpt excerpt, int sign) {
    struct sum sum = {0};
    add(&sum,
        memory_printf("%s(%.*s)", sign < 0 ? "-" : "", excerpt_length(excerpt), excerpt.start),
        true);
    return sum;
}

static size_t group_end(const struct sum *sum, size_t first) {
    while (++first < sum->count && !sum->items[first].opens_group)
        ;
    return first;
}

/* max(a, b) + max(c, d) = max(a + c, a + d, b + c, b + d). False if that has too many pieces. */
static bool combine_groups(struct sum *sum) {
    size_t first = group_end(sum, 0), count = first, largest = first;
    for (size_t end; first < sum->count; first = end) {
        end = group_end(sum, first);
        count *= end - first;
        largest = end - first > largest ? end - first : largest;
        if (count > largest && count > MOST_COMBINATIONS)
            return false;
    }
    struct sum combined = {0};
    for (size_t k = 0; k < count; k++) {
        char *text = NULL;
        size_t size = 0, rest = k;
        FILE *stream = memory_require(open_memstream(&text, &size));
        for (size_t start = 0, end; start < sum->count; rest /= end - start, start = end) {
            end = group_end(sum, start);
            fprintf(stream, "%s(%s)", start ? "+" : "",
                    sum->items[start + rest % (end - start)].text);
        }
        fclose(stream);
        add(&combined, text, k == 0);
    }
    sum_free(sum);
    *sum = combined;
    return true;
}

static struct sum split(struct splitter *splitter, struct excerpt excerpt, int sign);

/* Adds the excerpt as one more rival in the single group of `rivals`. */
static void add_rival(struct splitter *splitter, struct sum *rivals, struct excerpt excerpt,
                      int sign) {
    struct sum part = split(splitter, excerpt, sign);
    if (!combine_groups(&part)) {
        sum_free(&part);
        part = whole(excerpt, sign);
    }
    for (size_t i = 0; i < part.count; i++)
        add(rivals, part.items[i].text, rivals->count == 0);
    free(part.items);
}

/* The smooth terms share one group. */
static struct sum split_terms(struct splitter *splitter, struct excerpt excerpt,
                              const char *separators, int sign) {
    struct sum sum = {0}, smooth = {0};
    for (int own = sign; excerpt.start < excerpt.end;) {
        const char *end = excerpt_find(excerpt, separators);
        struct sum term = split(splitter, (struct excerpt){excerpt.start, end}, own);
        for (size_t i = 0; i < term.count; i++) {
            bool alone = term.items[i].opens_group && group_end(&term, i) == i + 1;
            add(alone ? &smooth : &sum, term.items[i].text, term.items[i].opens_group);
        }
        free(term.items);
        own = *end == '-' ? -sign : sign;
        excerpt.start = end + (end < excerpt.end);
    }
    if (smooth.count && combine_groups(&smooth))
        add(&sum, smooth.items[0].text, true);
    free(smooth.items);
    return sum;
}

static struct sum weigh(struct sum sum, const char *weight) {
    for (size_t i = 0; i < sum.count; i++) {
        char *text = sum.items[i].text;
        sum.items[i].text = memory_printf("abs(%s)*(%s)", weight, text);
        free(text);
    }
    return sum;
}

/* Empty unless the rest of the product is a constant. */
static struct sum split_factor(struct splitter *splitter, struct excerpt product,
                               struct excerpt factor, int sign) {
    char *weight = excerpt_replace(product, factor, "1");
    int weight_sign = signs_of_constant(&splitter->signs, excerpt_of(weight));
    struct sum sum =
        weight_sign ? weigh(split(splitter, factor, sign * weight_sign), weight) : (struct sum){0};
    free(weight);
    return sum;
}

static struct sum split_average(struct splitter *splitter, struct excerpt arguments, int sign) {
    size_t count = 0;
    for (struct excerpt rest = arguments; excerpt_length(rest); count++)
        excerpt_take(&rest, ",");
    char *weight = memory_printf("1/%zu", count);
    struct sum sum = weigh(split_terms(splitter, arguments, ",", sign), weight);
    free(weight);
    return sum;
}

static struct sum split_product(struct splitter *splitter, struct excerpt excerpt, int sign) {
    for (struct excerpt rest = excerpt; rest.start < excerpt.end;) {
        struct excerpt factor = {rest.start, excerpt_find(rest, "*/")};
        bool divides = factor.start > excerpt.start && factor.start[-1] == '/';
        struct sum sum = !divides && excerpt_has_kink(factor)
                             ? split_factor(splitter, excerpt, factor, sign)
                             : (struct sum){0};
        if (sum.count)
            return sum;
        rest.start = factor.end + (factor.end < excerpt.end);
    }
    return whole(excerpt, sign);
}

static struct sum split_call(struct splitter *splitter, struct excerpt excerpt, int sign) {
    struct excerpt inside;
    struct sum rivals = {0};
    if (excerpt_is_call(excerpt, "sum", &inside))
        return split_terms(splitter, inside, ",", sign);
    if (excerpt_is_call(excerpt, "avg", &inside))
        return split_average(splitter, inside, sign);
    if (sign > 0 && excerpt_is_call(excerpt, "abs", &inside)) {
        add_rival(splitter, &rivals, inside, 1);
        add_rival(splitter, &rivals, inside, -1);
    } else if (excerpt_is_call(excerpt, sign > 0 ? "max" : "min", &inside)) {
        for (const char *end; inside.start < inside.end; inside.start = end + 1) {
            end = excerpt_find(inside, ",");
            add_rival(splitter, &rivals, (struct excerpt){inside.start, end}, sign);
        }
    }
    return rivals.count ? rivals : whole(excerpt, sign);
}

/* The pieces of sign * excerpt. */
static struct sum split(struct splitter *splitter, struct excerpt excerpt, int sign) {
    excerpt = excerpt_unwrap(excerpt);
    splitter->characters += (size_t)excerpt_length(excerpt);
    if (splitter->characters > MOST_CHARACTERS || !excerpt_has_kink(excerpt) ||
        excerpt_is_condition(excerpt))
        return whole(excerpt, sign);
    if (excerpt_find(excerpt, "+-") != excerpt.end)
        return split_terms(splitter, excerpt, "+-", sign);
    if (excerpt_find(excerpt, "*/") != excerpt.end)
        return split_product(splitter, excerpt, sign);
    if (*excerpt.start == '-' || *excerpt.start == '+')
        return split(splitter, (struct excerpt){excerpt.start + 1, excerpt.end},
                     *excerpt.start == '-' ? -sign : sign);
    return split_call(splitter, excerpt, sign);
}

/* Frees the sum. */
static struct pieces compile(const struct splitter *splitter, struct sum *sum) {
    struct pieces pieces = {0};
    bool useful =
        sum->count > 1 && sum->count <= MOST_PIECES && splitter->characters <= MOST_CHARACTERS;
    if (useful)
        pieces = (struct pieces){sum->count, NEW(struct formula *, sum->count),
                                 .groups = NEW(size_t, sum->count)};
    for (size_t i = 0; useful && i < sum->count; i++) {
        pieces.groups[i] = i ? pieces.groups[i - 1] + sum->items[i].opens_group : 0;
        pieces.formulas[i] = formula_respell(splitter->signs.formula, sum->items[i].text);
        useful = pieces.formulas[i] != NULL;
    }
    if (!useful)
        pieces_free(&pieces);
    sum_free(sum);
    return pieces;
}

static struct pieces pieces_of_part(struct signs signs, struct excerpt part, int sign,
                                    bool one_group) {
    struct splitter splitter = {signs, 0};
    struct sum sum = {0};
    if (one_group)
        add_rival(&splitter, &sum, part, sign);
    else
        sum = split(&splitter, part, sign);
    return compile(&splitter, &sum);
}

static struct pieces pieces_of(struct signs signs, int sign, bool one_group) {
    const char *spelling = formula_spelling(signs.formula);
    struct outer_function outer = outer_function_find(signs.scope, signs.formula);
    if (!outer.direction)
        return pieces_of_part(signs, excerpt_of(spelling), sign, one_group);
    struct pieces pieces = pieces_of_part(signs, outer.argument, sign * outer.direction, one_group);
    char *total = memory_printf("%d*(%s)", sign, spelling);
    pieces.outer = outer;
    pieces.total = formula_respell(signs.formula, total);
    free(total);
    if (!pieces.count || !pieces.total)
        pieces_free(&pieces);
    return pieces;
}

struct pieces pieces_of_sum(const struct scope *scope, const struct formula *formula, bool negate) {
    return pieces_of((struct signs){scope, formula}, negate ? -1 : 1, false);
}

struct pieces pieces_of_maximum(const struct scope *scope, const struct formula *formula) {
    return pieces_of((struct signs){scope, formula}, 1, true);
}

struct pieces pieces_of_miss(const struct scope *scope, const struct formula *formula, double value,
                             double weight) {
    const char *spelling = formula_spelling(formula);
    char *text = value == 0 ? memory_printf("%.17g*(%s)^2", weight, spelling)
                            : memory_printf("%.17g*((%s)+%.17g)^2", weight, spelling, -value);
    struct formula *cost = formula_respell(formula, text);
    struct pieces pieces = cost ? pieces_of_sum(scope, cost, false) : (struct pieces){0};
    formula_free(cost);
    free(text);
    return pieces;
}

void pieces_free(struct pieces *pieces) {
    for (size_t i = 0; i < pieces->count; i++)
        formula_free(pieces->formulas[i]);
    free(pieces->formulas);
    free(pieces->groups);
    outer_function_free(&pieces->outer);
    formula_free(pieces->total);
    *pieces = (struct pieces){0};
}

/* Where the tangent is vertical, as for sqrt(0), the pieces tie. */
static void move_to_tangent(const struct pieces *pieces, const double *row, double sum,
                            double *values) {
    double n_groups = (double)pieces->groups[pieces->count - 1] + 1;
    double share = formula_evaluate(pieces->total, row) / n_groups;
    double slope = outer_function_slope(&pieces->outer, row);
    for (size_t i = 0; i < pieces->count; i++) {
        double value = share + slope * (values[i] - sum / n_groups);
        values[i] = isfinite(value) ? value : share;
    }
}

void pieces_evaluate(const struct pieces *pieces, const double *row, double *values) {
    double sum = 0;
    for (size_t first = 0, end = 0; first < pieces->count; first = end) {
        double largest = NAN;
        for (; end < pieces->count && pieces->groups[end] == pieces->groups[first]; end++) {
            values[end] = formula_evaluate(pieces->formulas[end], row);
            largest = fmax(largest, values[end]);
        }
        for (size_t i = first; i < end; i++)
            values[i] = isfinite(values[i]) ? values[i] : largest;
        sum += largest;
    }
    if (pieces->total)
        move_to_tangent(pieces, row, sum, values);
}

static void write_magnitudes(struct excerpt excerpt, FILE *stream) {
    excerpt = excerpt_unwrap(excerpt);
    if (excerpt_is_condition(excerpt) || excerpt_find(excerpt, "+-") == excerpt.end) {
        fprintf(stream, "+abs(%.*s)", excerpt_length(excerpt), excerpt.start);
        return;
    }
    for (const char *end; excerpt.start < excerpt.end; excerpt.start = end + (end < excerpt.end)) {
        end = excerpt_find(excerpt, "+-");
        write_magnitudes((struct excerpt){excerpt.start, end}, stream);
    }
}

struct formula *pieces_magnitude(const struct formula *formula) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    write_magnitudes(excerpt_of(formula_spelling(formula)), stream);
    fclose(stream);
    struct formula *magnitude = formula_respell(formula, text + 1);
    free(text);
    return magnitude;
}
