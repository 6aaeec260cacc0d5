#include "common/problem/constraint.h"

#include "common/base/memory.h"
#include "common/problem/clause.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MAX_NESTING = 200,
    MOST_PIECES = 4000, /* later constraints stay whole */
};
/* Stands for the excess of a test that fails, so that any other alternative is nearer. */
static const double failed_test = DBL_MAX;

static void clause_free(struct clause *clause) {
    for (size_t i = 0; i < clause->count; i++)
        clause_free(clause->parts[i]);
    comparison_free(&clause->comparison);
    free(clause->parts);
    free(clause);
}

static struct clause *add_part(struct clause *clause, struct excerpt text) {
    clause->parts = memory_resize(clause->parts, clause->count + 1, sizeof(struct clause *));
    struct clause *part = clause->parts[clause->count++] = NEW(struct clause, 1);
    part->text = text;
    return part;
}

/* Past quoted text, a pair of parentheses or one other character. */
static const char *skip(const char *at, const char *end) {
    int depth = 0;
    do {
        const char *closing =
            *at == '"' || *at == '\'' ? memchr(at + 1, *at, (size_t)(end - at - 1)) : NULL;
        depth += (*at == '(') - (*at == ')');
        at = (closing ? closing : at) + 1;
    } while (at < end && depth > 0);
    return at;
}

static bool is_boundary(char c) {
    return isspace((unsigned char)c) || strchr("()\"'", c);
}

/* The next `and` or `or` in either spelling. It is empty, at the text's end, if there is none. */
static struct excerpt find_connective(struct excerpt text, enum clause_kind kind) {
    const char *word = kind == CLAUSE_ALL ? "and" : "or", *sign = kind == CLAUSE_ALL ? "&&" : "||";
    size_t length = strlen(word);
    for (const char *at = text.start; at < text.end; at = skip(at, text.end)) {
        if (strncmp(at, sign, 2) == 0)
            return (struct excerpt){at, at + 2};
        if (at > text.start && at + length < text.end && strncmp(at, word, length) == 0 &&
            is_boundary(at[-1]) && is_boundary(at[length]))
            return (struct excerpt){at, at + length};
    }
    return (struct excerpt){text.end, text.end};
}

static const char *find_relation(const char *at, const char *end) {
    while (at < end && !strchr("<>=!&|?", *at))
        at = skip(at, end);
    return at;
}

/* Only comparisons and ranges have an excess that can steer a search. */
static bool check_form(struct excerpt text, struct error *error) {
    size_t count = 0;
    const char *first = find_relation(text.start, text.end);
    bool valid = true;
    for (const char *at = first; at < text.end; at = find_relation(relation_end(at), text.end))
        valid &= *at == *first && strchr(count++ ? "<>" : "<>=!", *at);
    return (valid && count >= 1 && count <= 2) ||
           error_set(error, ERROR_USAGE,
                     "a constraint is one inequality, as in \"a + b <= 5\", a range, as in "
                     "\"1 <= a <= 2\", an equality, or several of those joined by `and` and `or`");
}

static bool parse_comparisons(struct clause *clause, struct excerpt text, const struct scope *scope,
                              struct error *error) {
    if (!check_form(text, error))
        return false;
    const char *first = find_relation(text.start, text.end);
    const char *second = find_relation(relation_end(first), text.end);
    if (second == text.end)
        return comparison_compile(&clause->comparison, text, first, scope, error);
    clause->kind = CLAUSE_ALL;
    struct excerpt lower = {text.start, second}, upper = {relation_end(first), text.end};
    return comparison_compile(&add_part(clause, lower)->comparison, lower, first, scope, error) &&
           comparison_compile(&add_part(clause, upper)->comparison, upper, second, scope, error);
}

static struct excerpt unwrap(struct excerpt text) {
    for (;; text = (struct excerpt){text.start + 1, text.end - 1}) {
        while (text.start < text.end && isspace((unsigned char)*text.start))
            text.start++;
        while (text.start < text.end && isspace((unsigned char)text.end[-1]))
            text.end--;
        if (excerpt_length(text) < 2 || *text.start != '(' || text.end[-1] != ')' ||
            skip(text.start, text.end) != text.end)
            return text;
    }
}

/* `and` binds more tightly than `or`. */
static bool parse(struct clause *clause, size_t depth, const struct scope *scope,
                  struct error *error) {
    struct excerpt text = unwrap(clause->text);
    if (depth > MAX_NESTING)
        return error_set(error, ERROR_USAGE, "parentheses pass the limit of %d levels",
                         MAX_NESTING);
    if (excerpt_length(find_connective(text, CLAUSE_ANY)))
        clause->kind = CLAUSE_ANY;
    else if (excerpt_length(find_connective(text, CLAUSE_ALL)))
        clause->kind = CLAUSE_ALL;
    else
        return parse_comparisons(clause, text, scope, error);
    for (;;) {
        struct excerpt connective = find_connective(text, clause->kind);
        if (!parse(add_part(clause, (struct excerpt){text.start, connective.start}), depth + 1,
                   scope, error))
            return false;
        if (!excerpt_length(connective))
            return true;
        text.start = connective.end;
    }
}

static bool clause_uses(const struct clause *clause, size_t first, size_t end) {
    bool used =
        clause->kind == CLAUSE_COMPARISON && formula_uses(clause->comparison.gap, first, end);
    for (size_t i = 0; !used && i < clause->count; i++)
        used = clause_uses(clause->parts[i], first, end);
    return used;
}

static bool needs_outputs(const struct clause *clause, const struct scope *scope) {
    return clause_uses(clause, scope->space->n_values, scope->n_names);
}

bool constraints_use(const struct constraints *constraints, size_t name) {
    for (size_t i = 0; i < constraints->count; i++)
        if (clause_uses(constraints->items[i].clause, name, name + 1))
            return true;
    return false;
}

/* In "gear == 1 or x <= 3", a gear that is fixed cannot come any nearer to 1. */
static void mark_fixed_comparisons(struct clause *clause, const struct scope *scope) {
    for (size_t i = 0; i < clause->count; i++)
        mark_fixed_comparisons(clause->parts[i], scope);
    if (clause->kind != CLAUSE_COMPARISON || needs_outputs(clause, scope))
        return;
    bool varies = false;
    for (size_t i = 0; i < scope->space->n_values; i++)
        varies |= isnan(scope->space->fixed[i]) && formula_uses(clause->comparison.gap, i, i + 1);
    clause->comparison.yes_or_no |= !varies;
}

/* Takes over the clause. */
static void add_clause(struct constraints *constraints, struct clause *clause,
                       const struct scope *scope) {
    if (clause->kind == CLAUSE_ALL) {
        for (size_t i = 0; i < clause->count; i++)
            add_clause(constraints, clause->parts[i], scope);
        clause->count = 0;
        clause_free(clause);
        return;
    }
    struct constraint constraint = {.text = excerpt_copy(clause->text),
                                    .screen = !needs_outputs(clause, scope),
                                    .clause = clause};
    size_t *n_pieces =
        constraint.screen ? &constraints->n_screen_pieces : &constraints->n_output_pieces;
    if (clause->kind == CLAUSE_ANY)
        mark_fixed_comparisons(clause, scope);
    else if (*n_pieces < MOST_PIECES)
        constraint.pieces = pieces_of_maximum(scope, clause->comparison.gap);
    *n_pieces += constraint_count_pieces(&constraint);
    RESERVE(constraints->items, constraints->capacity, constraints->count + 1);
    constraints->items[constraints->count++] = constraint;
}

bool constraints_add(struct constraints *constraints, const char *text, const struct scope *scope,
                     struct error *error) {
    if (strlen(text) > FORMULA_MAX_LENGTH)
        return error_set(error, ERROR_USAGE,
                         "the constraint is longer than the limit of %d characters",
                         FORMULA_MAX_LENGTH);
    struct clause *clause = NEW(struct clause, 1);
    clause->text = excerpt_of(text);
    bool parsed = parse(clause, 0, scope, error);
    if (parsed)
        add_clause(constraints, clause, scope);
    else
        clause_free(clause);
    return parsed;
}

bool constraints_imply(struct constraints *constraints, const char *text, double slack,
                       const struct scope *scope, struct error *error) {
    if (!constraints_add(constraints, text, scope, error))
        return false;
    struct constraint *added = &constraints->items[constraints->count - 1];
    added->implied = true;
    added->clause->comparison.slack = slack;
    return true;
}

void constraints_free(struct constraints *constraints) {
    for (size_t i = 0; i < constraints->count; i++) {
        free(constraints->items[i].text);
        clause_free(constraints->items[i].clause);
        pieces_free(&constraints->items[i].pieces);
    }
    free(constraints->items);
}

/* An alternative that cannot be computed is passed over, as in "x <= 0 or log(x) <= 3". */
static double clause_excess(const struct clause *clause, const double *row) {
    if (clause->kind == CLAUSE_COMPARISON) {
        const struct comparison *comparison = &clause->comparison;
        double excess = comparison_excess(comparison, formula_evaluate(comparison->gap, row), row);
        return !comparison->yes_or_no || isnan(excess) ? excess : excess <= 0 ? -1 : failed_test;
    }
    double excess = clause_excess(clause->parts[0], row);
    for (size_t i = 1; i < clause->count; i++) {
        double next = clause_excess(clause->parts[i], row);
        if (clause->kind == CLAUSE_ANY)
            excess = fmin(excess, next);
        else if (next > excess || isnan(next))
            excess = next;
    }
    return excess;
}

double constraint_excess(const struct constraint *constraint, const double *row) {
    double excess = clause_excess(constraint->clause, row);
    if (excess == failed_test)
        return 1;
    if (constraint->screen && !isfinite(excess))
        return excess < 0 ? -CLAUSE_UNDEFINED_EXCESS : CLAUSE_UNDEFINED_EXCESS;
    return excess;
}

size_t constraint_count_pieces(const struct constraint *constraint) {
    return constraint->pieces.count ? constraint->pieces.count : 1;
}

double *constraint_write_pieces(const struct constraint *constraint, const double *row,
                                double excess, double *excesses) {
    size_t count = constraint->pieces.count, largest = 0;
    pieces_evaluate(&constraint->pieces, row, excesses);
    for (size_t i = 1; i < count; i++)
        largest = excesses[i] > excesses[largest] ? i : largest;
    /* The pieces round differently, but must hold exactly where the constraint does. */
    for (size_t i = 0; i < count; i++) {
        double own = comparison_excess(&constraint->clause->comparison, excesses[i], row);
        excesses[i] = isfinite(own) ? fmin(own, excess) : excess;
    }
    excesses[largest] = excess;
    return excesses + constraint_count_pieces(constraint);
}
