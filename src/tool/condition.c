#include "tool/condition.h"

#include "common/base/memory.h"
#include "common/problem/formula.h"

#include <math.h>
#include <string.h>

/* What a condition may name after the parameters and outputs. */
static const char *const own_names[] = {"objective", "feasible", "violation", "sample",
                                        "cluster",   "worker",   "started",   "seconds"};

struct condition {
    const struct sample_table *samples;
    struct formula *formula;
    char **names; /* parameters, outputs, own_names */
    double *variables;
    size_t n_names, names_capacity;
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

static bool compile(struct condition *condition, const struct space *space, const char *text,
                    struct error *error) {
    /* A bare formula would hold nearly everywhere, and so quietly filter nothing. */
    if (!strpbrk(text, "<>=") && strcmp(text, "feasible") != 0)
        return error_set(error, ERROR_USAGE,
                         "\"%s\" is no comparison; write one in quotes, as in \"objective < 8\"",
                         text);
    condition->variables = NEW(double, condition->n_names);
    condition->formula = formula_compile_filter(space, text, condition->n_names,
                                                (const char *const *)condition->names, error);
    return condition->formula != NULL;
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
    free(condition);
}

bool condition_holds(struct condition *condition, size_t row, struct sample sample) {
    const struct sample_table *samples = condition->samples;
    const double own[LENGTH(own_names)] = {
        sample.objective, samples->feasible[row], sample.violation, (double)row,
        sample.cluster,   sample.worker,          sample.started,   sample.seconds};
    double *next = mempcpy(condition->variables, sample.values, samples->n_values * sizeof *next);
    next = mempcpy(next, sample.outputs, samples->n_outputs * sizeof *next);
    memcpy(next, own, sizeof own);
    double holds = formula_evaluate(condition->formula, condition->variables);
    return holds != 0 && !isnan(holds);
}
