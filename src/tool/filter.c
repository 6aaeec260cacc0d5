#include "tool/filter.h"

#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/summary/case_table.h"
#include "common/text/suggest.h"

#include <string.h>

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

static bool read_conditions(struct filter *filter, struct argument_values texts,
                            struct error *error) {
    filter->conditions = NEW(struct condition *, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        struct condition *condition = condition_compile(filter->archive, texts.values[i], error);
        if (!condition)
            return error_prefix(error, "--where");
        filter->conditions[filter->n_conditions++] = condition;
    }
    return true;
}

bool filter_read(struct filter *filter, const struct archive *archive,
                 const struct arguments *arguments, struct error *error) {
    static const char *const unnamed[] = {""};
    const struct space *space = &archive->problem.space;
    *filter = (struct filter){.archive = archive};
    return read_choices(arguments, "context", space->n_contexts,
                        (const char *const *)space->context_names, &filter->contexts, error) &&
           read_choices(arguments, "case", space_runs_per_point(space),
                        space->n_cases ? (const char *const *)space->case_names : unnamed,
                        &filter->cases, error) &&
           read_choices(arguments, "status", SAMPLE_STATUS_COUNT, sample_status_names,
                        &filter->statuses, error) &&
           read_choices(arguments, "stage", STAGE_COUNT, stage_names, &filter->stages, error) &&
           read_conditions(filter, arguments_all(arguments, "where"), error);
}

void filter_free(struct filter *filter) {
    for (size_t i = 0; i < filter->n_conditions; i++)
        condition_free(filter->conditions[i]);
    free(filter->conditions);
    free(filter->contexts);
    free(filter->cases);
    free(filter->statuses);
    free(filter->stages);
}

/* `means` is NULL for the row's own results. */
static bool admits_row(const struct filter *filter, size_t row, struct sample sample) {
    const struct sample_table *samples = &filter->archive->samples;
    bool admits = filter->contexts[samples->context[row]] && filter->cases[sample.case_index] &&
                  filter->statuses[samples->status[row]] && filter->stages[samples->stage[row]];
    for (size_t i = 0; admits && i < filter->n_conditions; i++)
        admits = condition_holds(filter->conditions[i], row, sample);
    return admits;
}

/* With the score of its whole trial. */
static struct sample trial_sample(const struct sample_table *samples, size_t row) {
    struct sample sample = samples_at(samples, row);
    sample.objective = samples->objective[row];
    sample.violation = samples->violation[row];
    return sample;
}

bool filter_admits_optimum(const struct filter *filter, const struct archive_optimum *optimum) {
    const struct sample_table *samples = &filter->archive->samples;
    size_t *rows = trials_rows(samples, optimum->sample);
    bool admits = true;
    for (size_t k = 0; admits && k < space_runs_per_point(&filter->archive->problem.space); k++) {
        if (rows[k] == NO_SAMPLE || !filter->cases[k])
            continue;
        struct sample means = trial_sample(samples, rows[k]);
        double *outputs = case_outputs(filter->archive, optimum, rows[k]);
        means.objective = optimum->objective;
        means.outputs = outputs;
        admits = admits_row(filter, rows[k], means);
        free(outputs);
    }
    free(rows);
    return admits;
}

size_t *filter_rows(const struct filter *filter, size_t *count) {
    const struct sample_table *samples = &filter->archive->samples;
    size_t *rows = NEW(size_t, samples->count);
    *count = 0;
    for (size_t row = 0; row < samples->count; row++)
        if (admits_row(filter, row, trial_sample(samples, row)))
            rows[(*count)++] = row;
    return rows;
}
