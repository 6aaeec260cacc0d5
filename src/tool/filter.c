#include "tool/filter.h"

#include "common/base/memory.h"
#include "common/config/formula.h"
#include "common/text/suggest.h"

#include <math.h>
#include <string.h>

/* What a condition may name after the parameters and outputs. */
static const char *const own_names[] = {"objective", "feasible", "violation", "sample",
                                        "cluster",   "worker",   "started",   "seconds"};

const char *context_name(const struct archive *archive, size_t context) {
    const char *name = archive->problem.space.context_names[context];
    return *name ? name : NULL;
}

static size_t find_name(const char *word, size_t count, const char *const *names) {
    size_t index = 0;
    while (index < count && strcmp(names[index], word) != 0)
        index++;
    return index;
}

/* All pass unless the option names some. */
static bool read_choices(const struct arguments *arguments, const char *option, size_t count,
                         const char *const *names, bool **passing, struct error *error) {
    struct argument_values given = arguments_all(arguments, option);
    *passing = NEW(bool, count);
    for (size_t i = 0; i < count; i++)
        (*passing)[i] = !given.count;
    for (size_t i = 0; i < given.count; i++) {
        size_t index = find_name(given.values[i], count, names);
        if (!*names[0])
            return error_set(error, ERROR_USAGE, "--%s: the run has no %ss", option, option);
        if (index == count)
            return error_set(error, ERROR_USAGE, "there is no %s \"%s\"; %s", option,
                             given.values[i], suggest(given.values[i], count, names).text);
        (*passing)[index] = true;
    }
    return true;
}

/* A bare formula would hold nearly everywhere, and so quietly filter nothing. */
static struct formula *compile_condition(const char *text, size_t count, const char *const *names,
                                         struct error *error) {
    if (strpbrk(text, "<>=") || strcmp(text, "feasible") == 0)
        return formula_compile(text, count, names, error);
    error_set(error, ERROR_USAGE, "\"%s\" is no comparison; write one in quotes, as in \"%s < 8\"",
              text, names[0]);
    return NULL;
}

static bool read_conditions(struct filter *filter, struct argument_values texts,
                            struct error *error) {
    const struct archive_problem *problem = &filter->archive->problem;
    size_t n_users = problem->space.n_values + problem->output_names.count, count = 0;
    const char **names = NEW(const char *, n_users + LENGTH(own_names));
    char *renamed[LENGTH(own_names)];
    for (size_t i = 0; i < problem->space.n_values; i++)
        names[count++] = problem->space.parameters[i].name;
    for (size_t i = 0; i < problem->output_names.count; i++)
        names[count++] = problem->output_names.items[i];
    for (size_t i = 0; i < LENGTH(own_names); i++) {
        bool taken = find_name(own_names[i], n_users, names) < n_users;
        names[count++] = renamed[i] = memory_printf("%s%s", own_names[i], taken ? "_" : "");
    }
    filter->variables = NEW(double, count);
    filter->conditions = NEW(struct formula *, texts.count);
    for (; filter->n_conditions < texts.count; filter->n_conditions++) {
        const char *text = texts.values[filter->n_conditions];
        filter->conditions[filter->n_conditions] = compile_condition(text, count, names, error);
        if (!filter->conditions[filter->n_conditions])
            break;
    }
    for (size_t i = 0; i < LENGTH(own_names); i++)
        free(renamed[i]);
    free((void *)names);
    return filter->n_conditions == texts.count || error_prefix(error, "--where");
}

bool filter_read(struct filter *filter, const struct archive *archive,
                 const struct arguments *arguments, struct error *error) {
    const struct space *space = &archive->problem.space;
    *filter = (struct filter){.archive = archive};
    return read_choices(arguments, "context", space->n_contexts,
                        (const char *const *)space->context_names, &filter->contexts, error) &&
           read_choices(arguments, "status", SAMPLE_STATUS_COUNT, sample_status_names,
                        &filter->statuses, error) &&
           read_choices(arguments, "stage", STAGE_COUNT, stage_names, &filter->stages, error) &&
           read_conditions(filter, arguments_all(arguments, "where"), error);
}

void filter_free(struct filter *filter) {
    for (size_t i = 0; i < filter->n_conditions; i++)
        formula_free(filter->conditions[i]);
    free(filter->conditions);
    free(filter->variables);
    free(filter->contexts);
    free(filter->statuses);
    free(filter->stages);
}

static bool conditions_hold(const struct filter *filter, size_t row, double objective) {
    const struct sample_table *samples = &filter->archive->samples;
    struct sample sample = samples_at(samples, row);
    const double own[LENGTH(own_names)] = {objective,      samples->feasible[row], sample.violation,
                                           (double)row,    sample.cluster,         sample.worker,
                                           sample.started, sample.seconds};
    double *next = mempcpy(filter->variables, sample.values, samples->n_values * sizeof *next);
    next = mempcpy(next, sample.outputs, samples->n_outputs * sizeof *next);
    memcpy(next, own, sizeof own);
    for (size_t i = 0; i < filter->n_conditions; i++) {
        double holds = formula_evaluate(filter->conditions[i], filter->variables);
        if (holds == 0 || isnan(holds))
            return false;
    }
    return true;
}

bool filter_admits(const struct filter *filter, size_t row, double objective) {
    const struct sample_table *samples = &filter->archive->samples;
    return filter->contexts[samples->context[row]] && filter->statuses[samples->status[row]] &&
           filter->stages[samples->stage[row]] &&
           (!filter->n_conditions || conditions_hold(filter, row, objective));
}

size_t *filter_rows(const struct filter *filter, size_t *count) {
    const struct sample_table *samples = &filter->archive->samples;
    size_t *rows = NEW(size_t, samples->count);
    *count = 0;
    for (size_t row = 0; row < samples->count; row++)
        if (filter_admits(filter, row, samples->objective[row]))
            rows[(*count)++] = row;
    return rows;
}
