#include "tool/condition.h"

#include "common/base/memory.h"
#include "common/problem/formula.h"
#include "common/text/suggest.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* What a condition may name after the parameters and outputs. */
static const char *const own_names[] = {"objective", "feasible", "violation", "sample",
                                        "cluster",   "worker",   "started",   "seconds"};

/* Formulas know only numbers, but a name may be any text. So `oil == "5W30"` is handed to the
 * formula as one more name, which is worth 1 or 0. */
struct text_test {
    size_t parameter;
    double choice;
    bool equal;
};

struct condition {
    const struct sample_table *samples;
    struct formula *formula;
    char **names; /* parameters, outputs, own_names, tests */
    double *variables;
    struct text_test *tests;
    size_t n_names, names_capacity, n_tests, tests_capacity;
};

static void add_name(struct condition *condition, char *name) {
    RESERVE(condition->names, condition->names_capacity, condition->n_names + 1);
    condition->names[condition->n_names++] = name;
}

static void add_sample_names(struct condition *condition, const struct archive_problem *problem) {
    for (size_t i = 0; i < problem->space.n_values; i++)
        add_name(condition, memory_printf("%s", problem->space.parameters[i].name));
    for (size_t i = 0; i < problem->output_names.count; i++)
        add_name(condition, memory_printf("%s", problem->output_names.items[i]));
    for (size_t i = 0; i < LENGTH(own_names); i++) {
        bool taken = false;
        for (size_t j = 0; j < condition->n_names; j++)
            taken = taken || strcmp(condition->names[j], own_names[i]) == 0;
        add_name(condition, memory_printf("%s%s", own_names[i], taken ? "_" : ""));
    }
}

/* A word, or any text in quotes. Moves *at past it. The caller frees the result. */
static char *read_label(const char **at) {
    const char *start = *at;
    const char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    *at = closing ? closing + 1 : start + strcspn(start, " )&|?");
    return closing ? memory_printf("%.*s", (int)(closing - start - 1), start + 1)
                   : memory_printf("%.*s", (int)(*at - start), start);
}

/* Adds a test if the text at *at compares this parameter, and then moves *at past it. */
static bool read_test(struct condition *condition, const struct space *space, size_t index,
                      const char **at, struct error *error) {
    const struct parameter *parameter = &space->parameters[index];
    size_t length = strlen(parameter->name);
    if (!parameter->labels || strncmp(*at, parameter->name, length) != 0)
        return true;
    const char *sign = *at + length + strspn(*at + length, " ");
    if (strncmp(sign, "==", 2) != 0 && strncmp(sign, "!=", 2) != 0)
        return true;
    const char *end = sign + 2 + strspn(sign + 2, " ");
    char *label = read_label(&end);
    size_t choice = texts_find(&(struct texts){parameter->n_choices, parameter->labels}, label);
    bool known = choice < parameter->n_choices;
    if (known) {
        RESERVE(condition->tests, condition->tests_capacity, condition->n_tests + 1);
        condition->tests[condition->n_tests++] =
            (struct text_test){index, parameter->choices[choice], *sign == '='};
        add_name(condition, memory_printf("%.*s", (int)(end - *at), *at));
        *at = end;
    } else {
        error_set(
            error, ERROR_USAGE, "%s is never \"%s\"; %s", parameter->name, label,
            suggest(label, parameter->n_choices, (const char *const *)parameter->labels).text);
    }
    free(label);
    return known;
}

static bool read_tests(struct condition *condition, const struct space *space, const char *text,
                       struct error *error) {
    for (const char *at = text; *at;) {
        const char *start = at;
        bool begins_name = at == text || isspace((unsigned char)at[-1]) || strchr("(&|?:", at[-1]);
        for (size_t i = 0; begins_name && at == start && i < space->n_values; i++)
            if (!read_test(condition, space, i, &at, error))
                return false;
        at += at == start;
    }
    return true;
}

/* A text's index would pass for a number, and select the wrong rows without a word. */
static bool refuse_text_as_number(const struct condition *condition, const struct space *space,
                                  struct error *error) {
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (parameter->labels && formula_uses(condition->formula, i, i + 1))
            return error_set(error, ERROR_USAGE,
                             "%s is text; compare it with == or !=, as in %s == \"%s\"",
                             parameter->name, parameter->name, parameter->labels[0]);
    }
    return true;
}

static bool compile(struct condition *condition, const struct space *space, const char *text,
                    struct error *error) {
    /* A bare formula would hold nearly everywhere, and so quietly filter nothing. */
    if (!strpbrk(text, "<>=") && strcmp(text, "feasible") != 0)
        return error_set(error, ERROR_USAGE,
                         "\"%s\" is no comparison; write one in quotes, as in \"objective < 8\"",
                         text);
    if (!read_tests(condition, space, text, error))
        return false;
    condition->variables = NEW(double, condition->n_names);
    condition->formula =
        formula_compile(text, condition->n_names, (const char *const *)condition->names, error);
    return condition->formula && refuse_text_as_number(condition, space, error);
}

struct condition *condition_compile(const struct archive *archive, const char *text,
                                    struct error *error) {
    struct condition *condition = NEW(struct condition, 1);
    condition->samples = &archive->samples;
    add_sample_names(condition, &archive->problem);
    if (compile(condition, &archive->problem.space, text, error))
        return condition;
    condition_free(condition);
    return NULL;
}

void condition_free(struct condition *condition) {
    for (size_t i = 0; i < condition->n_names; i++)
        free(condition->names[i]);
    formula_free(condition->formula);
    free(condition->names);
    free(condition->variables);
    free(condition->tests);
    free(condition);
}

bool condition_holds(struct condition *condition, size_t row, struct sample sample) {
    const struct sample_table *samples = condition->samples;
    const double own[LENGTH(own_names)] = {
        sample.objective, samples->feasible[row], sample.violation, (double)row,
        sample.cluster,   sample.worker,          sample.started,   sample.seconds};
    double *next = mempcpy(condition->variables, sample.values, samples->n_values * sizeof *next);
    next = mempcpy(next, sample.outputs, samples->n_outputs * sizeof *next);
    next = mempcpy(next, own, sizeof own);
    for (size_t i = 0; i < condition->n_tests; i++) {
        const struct text_test *test = &condition->tests[i];
        next[i] = (sample.values[test->parameter] == test->choice) == test->equal;
    }
    double holds = formula_evaluate(condition->formula, condition->variables);
    return holds != 0 && !isnan(holds);
}
