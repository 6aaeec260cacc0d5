/* muparser evaluates; this file first respells the text for it. That gives users any name and `**`,
 * and refuses what muparser would take in a sense that nobody means: `x = 5`, `1,5`, `a < b < c`.
 */
#include "common/problem/formula.h"

#include "common/base/memory.h"
#include "common/problem/evaluator.h"
#include "common/problem/functions.h"
#include "common/problem/space.h"
#include "common/text/suggest.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NESTING = 200 };

struct use {
    size_t name;
    bool unrounded; /* it stands outside every function that rounds */
};

struct formula {
    struct evaluator *evaluator; /* NULL if the formula is just one name */
    char *spelling;
    size_t n_used;
    struct use *used;
    double *variables; /* the values of the names in use, where the evaluator reads them */
    bool fractional;   /* whole values can give a fraction */
};

struct translation {
    const char *at;
    const struct space *space; /* or NULL */
    bool filter;
    size_t n_names;
    const char *const *names;
    struct formula *formula;
    FILE *output;
    bool after_value;
    const struct function *called; /* by the parenthesis that comes next */
    size_t depth;
    struct {
        bool call, compared, rounded;
    } open[MAX_NESTING + 1];
};

enum role { ARITHMETIC, SIGN, COMPARISON, CONNECTIVE };

/* Longer spellings come before their prefixes. */
static const struct {
    const char *written, *spelling;
    enum role role;
} operators[] = {
    {"**", "^", ARITHMETIC},   {"^", "^", ARITHMETIC},   {"*", "*", ARITHMETIC},
    {"/", "/", ARITHMETIC},    {"+", "+", SIGN},         {"-", "-", SIGN},
    {"\u2212", "-", SIGN},     {"<=", "<=", COMPARISON}, {">=", ">=", COMPARISON},
    {"==", "==", COMPARISON},  {"!=", "!=", COMPARISON}, {"<", "<", COMPARISON},
    {">", ">", COMPARISON},    {"&&", "&&", CONNECTIVE}, {"||", "||", CONNECTIVE},
    {"and", "&&", CONNECTIVE}, {"or", "||", CONNECTIVE}, {"?", "?", CONNECTIVE},
    {":", ":", CONNECTIVE},
};

static bool in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* The length of `token` if the text starts with it and it is not the start of a longer word. */
static size_t match(const char *text, const char *token) {
    size_t length = *text == *token ? strlen(token) : 0;
    if (!length || strncmp(text, token, length) != 0)
        return 0;
    return in_word(token[length - 1]) && (in_word(text[length]) || text[length] == '[') ? 0
                                                                                        : length;
}

static bool refuse(const struct translation *t, const char *problem, struct error *error) {
    return error_set(error, ERROR_USAGE, "%s at \"%.30s\"", problem, t->at);
}

static bool refuse_word(const struct translation *t, struct error *error) {
    size_t length = 0;
    while (in_word(t->at[length]) || t->at[length] == '[' || t->at[length] == ']' ||
           (unsigned char)t->at[length] >= 0x80)
        length++;
    if (length == 0)
        return refuse(t, "a name or a number is missing", error);
    char *word = memory_printf("%.*s", (int)(length < 200 ? length : 200), t->at);
    if (t->at[length + strspn(t->at + length, " ")] == '(')
        error_set(error, ERROR_USAGE, "unknown function \"%s\"; %s", word,
                  functions_suggest(word).text);
    else
        error_set(error, ERROR_USAGE, "unknown name \"%s\"; %s", word,
                  suggest(word, t->n_names, t->names).text);
    free(word);
    return false;
}

static size_t variable_for(struct translation *t, size_t name) {
    struct formula *formula = t->formula;
    size_t v = 0;
    while (v < formula->n_used && formula->used[v].name != name)
        v++;
    if (v == formula->n_used) {
        formula->used = memory_resize(formula->used, ++formula->n_used, sizeof *formula->used);
        formula->used[v] = (struct use){.name = name};
    }
    formula->used[v].unrounded |= !t->open[t->depth].rounded;
    return v;
}

static void note_fraction(struct translation *t, bool possible) {
    t->formula->fractional |= possible && !t->open[t->depth].rounded;
}

/* Text pasted from a document may hold no-break spaces. */
static const char *skip_blanks(const char *text) {
    text += strspn(text, " \t\r\n");
    return strncmp(text, "\u00a0", 2) == 0 ? skip_blanks(text + 2) : text;
}

/* The longest name at some place, or else text in quotes. */
struct operand {
    const char *at;
    size_t length; /* 0 if there is neither */
    size_t name;
    const struct parameter *parameter; /* if the name's values are text */
    bool quoted, bare;                 /* it is text, with or without quotes */
};

static struct operand read_operand(const struct translation *t, const char *at) {
    struct operand operand = {.at = at};
    for (size_t i = 0; i < t->n_names; i++) {
        size_t length = match(at, t->names[i]);
        if (length > operand.length)
            operand = (struct operand){.at = at, .length = length, .name = i};
    }
    const char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    if (!operand.length && closing)
        return (struct operand){.at = at, .length = (size_t)(closing + 1 - at), .quoted = true};
    if (operand.length && t->space && operand.name < t->space->n_values &&
        t->space->parameters[operand.name].labels)
        operand.parameter = &t->space->parameters[operand.name];
    return operand;
}

static const char *after(const struct operand *operand) {
    return skip_blanks(operand->at + operand->length);
}

static struct operand read_second(const struct translation *t, const struct operand *first) {
    const char *at = skip_blanks(after(first) + 2);
    struct operand second = read_operand(t, at);
    if (t->filter && first->parameter && !second.quoted)
        return (struct operand){.at = at, .length = strcspn(at, " )&|?"), .bare = true};
    return second;
}

static bool compares_texts(const struct translation *t, const struct operand *first) {
    const char *sign = after(first);
    if (!match(sign, "==") && !match(sign, "!="))
        return false;
    struct operand second = read_second(t, first);
    return first->parameter ? second.parameter || second.quoted || second.bare
                            : first->quoted && second.parameter;
}

/* Two parameters may list the same text at different places. */
static void write_shared_choices(struct translation *t, const struct operand *one,
                                 const struct operand *other) {
    fputc('0', t->output);
    size_t v = variable_for(t, one->name), w = variable_for(t, other->name);
    for (size_t i = 0; i < one->parameter->n_choices; i++)
        for (size_t k = 0; k < other->parameter->n_choices; k++)
            if (strcmp(one->parameter->labels[i], other->parameter->labels[k]) == 0)
                fprintf(t->output, "||v%zu==%zu&&v%zu==%zu", v, i, w, k);
}

static bool write_choice(struct translation *t, const struct operand *named,
                         const struct operand *text, struct error *error) {
    char *label =
        memory_printf("%.*s", (int)text->length - 2 * text->quoted, text->at + text->quoted);
    double index = 0;
    bool known = parameter_parse(named->parameter, label, &index, error);
    free(label);
    fprintf(t->output, "v%zu==%.0f", variable_for(t, named->name), index);
    return known || error_prefix(error, "%s", named->parameter->name);
}

static bool translate_text_test(struct translation *t, const struct operand *first,
                                struct error *error) {
    struct operand second = read_second(t, first);
    fputs(*after(first) == '!' ? "(0==(" : "((", t->output);
    if (first->parameter && second.parameter)
        write_shared_choices(t, first, &second);
    else if ((first->parameter && !write_choice(t, first, &second, error)) ||
             (second.parameter && !write_choice(t, &second, first, error)))
        return false;
    fputs("))", t->output);
    t->at = after(&second);
    t->after_value = true;
    return true;
}

/* In a filter a text's index would pass for a number, and select the wrong rows without a word. */
static bool check_index_use(const struct translation *t, const struct parameter *parameter,
                            struct error *error) {
    if (!t->filter)
        return parameter_check_numeric(parameter, error);
    return error_set(error, ERROR_USAGE, "%s is text; compare it with == or !=, as in %s == \"%s\"",
                     parameter->name, parameter->name, parameter->labels[0]);
}

/* A name, a number, a constant or a function. The longest reading wins. */
static bool translate_word(struct translation *t, struct error *error) {
    struct operand first = read_operand(t, t->at);
    if (first.length && compares_texts(t, &first))
        return translate_text_test(t, &first, error);
    if (first.quoted)
        return refuse(t, "text can only be compared with a text parameter, by == or !=,", error);
    size_t name = first.name, name_length = first.length;
    char *end = NULL;
    bool numeral = isdigit((unsigned char)*t->at) || *t->at == '.';
    size_t length = 0;
    if (numeral && isfinite(strtod(t->at, &end)))
        length = (size_t)(end - t->at);
    while (!numeral && in_word(t->at[length]))
        length++;
    bool call = !numeral && t->at[length + strspn(t->at + length, " ")] == '(';

    const struct function *function = NULL;
    if (name_length > length || (name_length == length && length && !call && !numeral)) {
        if (first.parameter && !check_index_use(t, first.parameter, error))
            return false;
        fprintf(t->output, "v%zu", variable_for(t, name));
        length = name_length;
        call = false;
    } else if (length && (numeral || (function = functions_find(t->at, length, call)))) {
        fprintf(t->output, "%.*s", (int)length, t->at);
        note_fraction(t, function ? function->wholeness == WHOLE_BY_CHANCE
                                  : strspn(t->at, "0123456789") < length);
    } else {
        return refuse_word(t, error);
    }
    t->at += length;
    t->called = call ? function : NULL;
    t->after_value = !call;
    return true;
}

static bool translate_operator(struct translation *t, struct error *error) {
    size_t i = 0;
    while (i < LENGTH(operators) && !match(t->at, operators[i].written))
        i++;
    if (i == LENGTH(operators) && !t->after_value)
        return translate_word(t, error);
    if (i == LENGTH(operators))
        return refuse(t, *t->at == '=' ? "write ==, <= or >= to compare" : "an operator is missing",
                      error);
    enum role role = operators[i].role;
    if (!t->after_value && role != SIGN)
        return translate_word(t, error);
    bool *compared = &t->open[t->depth].compared;
    if (role == COMPARISON && *compared)
        return refuse(t, "write a < b < c as a < b && b < c", error);
    *compared = role == COMPARISON || (*compared && role != CONNECTIVE);
    fputs(operators[i].spelling, t->output);
    note_fraction(t, strchr("/^", operators[i].spelling[0]) != NULL);
    t->at += strlen(operators[i].written);
    t->after_value = false;
    return true;
}

static bool translate_punctuation(struct translation *t, struct error *error) {
    char c = *t->at;
    if (t->after_value == (c == '('))
        return refuse(t, c == '(' ? "an operator is missing" : "a name or a number is missing",
                      error);
    if (c == '(' && t->depth == MAX_NESTING)
        return refuse(t, "parentheses pass the limit of 200 levels", error);
    if (c == ')' && t->depth == 0)
        return refuse(t, "a parenthesis closes that was not opened", error);
    if (c == ',' && !t->open[t->depth].call)
        return refuse(t, "write decimals with a point and without grouping; there is a comma",
                      error);
    if (c == '(') {
        bool rounds = t->called && t->called->wholeness == WHOLE_ALWAYS;
        t->open[t->depth + 1].rounded = t->open[t->depth].rounded || rounds;
        t->open[++t->depth].call = t->called != NULL;
    }
    t->open[t->depth].compared = false;
    t->depth -= c == ')';
    t->after_value = c == ')';
    t->called = NULL;
    fputc(*t->at++, t->output);
    return true;
}

static bool translate(struct translation *t, struct error *error) {
    while (*(t->at = skip_blanks(t->at)))
        if (strchr("(),", *t->at) ? !translate_punctuation(t, error)
                                  : !translate_operator(t, error))
            return false;
    if (!t->after_value)
        return error_set(error, ERROR_USAGE, "a name or a number is missing at the formula's end");
    if (t->depth)
        return error_set(error, ERROR_USAGE, "a closing parenthesis is missing");
    return true;
}

static bool build_evaluator(struct formula *formula, struct error *error) {
    formula->variables = NEW(double, formula->n_used);
    formula->evaluator =
        evaluator_create(formula->spelling, formula->n_used, formula->variables, error);
    return formula->evaluator != NULL;
}

static struct formula *compile(struct translation *t, struct error *error) {
    if (strlen(t->at) > FORMULA_MAX_LENGTH) {
        error_set(error, ERROR_USAGE, "the formula is longer than the limit of %d characters",
                  FORMULA_MAX_LENGTH);
        return NULL;
    }
    struct formula *formula = t->formula = NEW(struct formula, 1);
    size_t size = 0;
    t->output = memory_require(open_memstream(&formula->spelling, &size));
    bool done = translate(t, error);
    fclose(t->output);
    if (done && (strcmp(formula->spelling, "v0") == 0 || build_evaluator(formula, error)))
        return formula;
    formula_free(formula);
    return NULL;
}

struct formula *formula_compile_over(const struct space *space, const char *text, size_t n_names,
                                     const char *const *names, struct error *error) {
    struct translation t = {.at = text, .space = space, .n_names = n_names, .names = names};
    return compile(&t, error);
}

struct formula *formula_compile_filter(const struct space *space, const char *text, size_t n_names,
                                       const char *const *names, struct error *error) {
    struct translation t = {
        .at = text, .space = space, .filter = true, .n_names = n_names, .names = names};
    return compile(&t, error);
}

struct formula *formula_compile(const char *text, size_t n_names, const char *const *names,
                                struct error *error) {
    return formula_compile_over(NULL, text, n_names, names, error);
}

const char *formula_spelling(const struct formula *formula) {
    return formula->spelling;
}

size_t formula_name_of(const struct formula *formula, size_t variable) {
    return formula->used[variable].name;
}

struct formula *formula_respell(const struct formula *formula, const char *spelling) {
    char **names = NEW(char *, formula->n_used);
    for (size_t v = 0; v < formula->n_used; v++)
        names[v] = memory_printf("v%zu", v);
    struct error ignored;
    struct formula *part =
        formula_compile(spelling, formula->n_used, (const char *const *)names, &ignored);
    for (size_t v = 0; part && v < part->n_used; v++)
        part->used[v].name = formula->used[part->used[v].name].name;
    for (size_t v = 0; v < formula->n_used; v++)
        free(names[v]);
    free(names);
    return part;
}

void formula_free(struct formula *formula) {
    if (!formula)
        return;
    evaluator_free(formula->evaluator);
    free(formula->spelling);
    free(formula->used);
    free(formula->variables);
    free(formula);
}

double formula_evaluate(struct formula *formula, const double *values) {
    if (!formula->evaluator)
        return values[formula->used[0].name];
    for (size_t v = 0; v < formula->n_used; v++) {
        formula->variables[v] = values[formula->used[v].name];
        if (isnan(formula->variables[v]))
            return NAN;
    }
    return evaluator_run(formula->evaluator);
}

bool formula_uses(const struct formula *formula, size_t first, size_t end) {
    for (size_t v = 0; v < formula->n_used; v++)
        if (formula->used[v].name >= first && formula->used[v].name < end)
            return true;
    return false;
}

size_t formula_sole_name(const struct formula *formula) {
    return formula->evaluator ? SIZE_MAX : formula->used[0].name;
}

bool formula_is_whole(const struct formula *formula, const bool *whole) {
    for (size_t v = 0; v < formula->n_used; v++)
        if (formula->used[v].unrounded && !whole[formula->used[v].name])
            return false;
    return !formula->fractional;
}
