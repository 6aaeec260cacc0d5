#include "common/problem/pieces.h"

#include "common/base/memory.h"
#include "common/problem/spelling.h"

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
    const struct scope *scope;
    const struct formula *formula;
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

static bool has_kink(struct excerpt excerpt) {
    static const char *const calls[] = {"abs(", "max(", "min("};
    for (size_t i = 0; i < LENGTH(calls); i++)
        if (memmem(excerpt.start, (size_t)excerpt_length(excerpt), calls[i], strlen(calls[i])))
            return true;
    return false;
}

/* 1 or -1 if the weight has that sign (or is 0) in every context, else 0. */
static int constant_sign(const struct splitter *splitter, const char *text) {
    const struct space *space = splitter->scope->space;
    struct formula *weight = formula_respell(splitter->formula, text);
    bool known = weight && !scope_needs_outputs(splitter->scope, weight);
    bool positive = known, negative = known;
    for (size_t c = 0; c < space_scenarios(space) && (positive || negative); c++) {
        double value = formula_evaluate(weight, space->fixed + c * space->n_values);
        positive &= value >= 0;
        negative &= value <= 0;
    }
    formula_free(weight);
    return positive ? 1 : -negative;
}

/* Empty unless the rest of the product is a constant. */
static struct sum split_factor(struct splitter *splitter, struct excerpt product,
                               struct excerpt factor, int sign) {
    char *weight = memory_printf("%.*s1%.*s", (int)(factor.start - product.start), product.start,
                                 (int)(product.end - factor.end), factor.end);
    int weight_sign = constant_sign(splitter, weight);
    struct sum sum = weight_sign ? split(splitter, factor, sign * weight_sign) : (struct sum){0};
    for (size_t i = 0; i < sum.count; i++) {
        char *text = sum.items[i].text;
        sum.items[i].text = memory_printf("abs(%s)*(%s)", weight, text);
        free(text);
    }
    free(weight);
    return sum;
}

static struct sum split_product(struct splitter *splitter, struct excerpt excerpt, int sign) {
    for (struct excerpt rest = excerpt; rest.start < excerpt.end;) {
        struct excerpt factor = {rest.start, excerpt_find(rest, "*/")};
        bool divides = factor.start > excerpt.start && factor.start[-1] == '/';
        struct sum sum = !divides && has_kink(factor)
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
    if (splitter->characters > MOST_CHARACTERS || !has_kink(excerpt) ||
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
        pieces =
            (struct pieces){sum->count, NEW(struct formula *, sum->count), NEW(size_t, sum->count)};
    for (size_t i = 0; useful && i < sum->count; i++) {
        pieces.groups[i] = i ? pieces.groups[i - 1] + sum->items[i].opens_group : 0;
        pieces.formulas[i] = formula_respell(splitter->formula, sum->items[i].text);
        useful = pieces.formulas[i] != NULL;
    }
    if (!useful)
        pieces_free(&pieces);
    sum_free(sum);
    return pieces;
}

struct pieces pieces_of_sum(const struct scope *scope, const struct formula *formula, bool negate) {
    struct splitter splitter = {scope, formula, 0};
    struct sum sum = split(&splitter, excerpt_of(formula_spelling(formula)), negate ? -1 : 1);
    return compile(&splitter, &sum);
}

struct pieces pieces_of_maximum(const struct scope *scope, const struct formula *formula) {
    struct splitter splitter = {scope, formula, 0};
    struct sum rivals = {0};
    add_rival(&splitter, &rivals, excerpt_of(formula_spelling(formula)), 1);
    return compile(&splitter, &rivals);
}

void pieces_free(struct pieces *pieces) {
    for (size_t i = 0; i < pieces->count; i++)
        formula_free(pieces->formulas[i]);
    free(pieces->formulas);
    free(pieces->groups);
    *pieces = (struct pieces){0};
}

void pieces_evaluate(const struct pieces *pieces, const double *row, double *values) {
    for (size_t first = 0, end = 0; first < pieces->count; first = end) {
        double largest = NAN;
        for (; end < pieces->count && pieces->groups[end] == pieces->groups[first]; end++) {
            values[end] = formula_evaluate(pieces->formulas[end], row);
            largest = fmax(largest, values[end]);
        }
        for (size_t i = first; i < end; i++)
            values[i] = isfinite(values[i]) ? values[i] : largest;
    }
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
