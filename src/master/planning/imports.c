#include "master/planning/imports.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/import/known.h"
#include "master/console.h"

#include <math.h>
#include <string.h>

struct import {
    struct planner *planner;
    size_t *sorted; /* the rows that the archive had before this file, by compare_rows */
    size_t n_sorted, added, skipped;
};

static int compare_samples(const struct sample_table *table, const struct sample *sample,
                           size_t row) {
    struct sample other = samples_at(table, row);
    int order = memcmp(sample->values, other.values, table->n_values * sizeof(double));
    if (order == 0)
        order = memcmp(sample->outputs, other.outputs, table->n_outputs * sizeof(double));
    return order ? order : sample->context - other.context;
}

static int compare_rows(const void *row, const void *other, void *table) {
    struct sample sample = samples_at(table, *(const size_t *)row);
    return compare_samples(table, &sample, *(const size_t *)other);
}

struct lookup {
    const struct sample_table *table;
    const struct sample *sample;
};

static int compare_lookup(const void *key, const void *row) {
    const struct lookup *lookup = key;
    return compare_samples(lookup->table, lookup->sample, *(const size_t *)row);
}

static struct import import_begin(struct planner *planner) {
    struct sample_table *samples = &planner->archive->samples;
    struct import import = {planner, NEW(size_t, samples->count), samples->count, 0, 0};
    for (size_t row = 0; row < samples->count; row++)
        import.sorted[row] = row;
    qsort_r(import.sorted, import.n_sorted, sizeof *import.sorted, compare_rows, samples);
    return import;
}

static void add_result(struct import *import, struct sample sample) {
    struct sample_table *samples = &import->planner->archive->samples;
    sample.message = "";
    sample.objective = sample.violation = NAN;
    sample.cluster = NO_CLUSTER;
    sample.worker = NO_WORKER;
    sample.status = SAMPLE_OK;
    sample.stage = STAGE_IMPORTED;
    if (bsearch(&(struct lookup){samples, &sample}, import->sorted, import->n_sorted,
                sizeof *import->sorted, compare_lookup))
        return;
    planner_tell(import->planner, samples_add(samples, &sample), NULL);
    import->added++;
}

static bool import_sheet(struct import *import, const char *path, struct error *error) {
    struct planner *planner = import->planner;
    const struct config *config = planner->config;
    struct known_points points = {0};
    bool read = known_read(config, path, &points, error);
    for (size_t i = 0; read && i < points.count; i++) {
        const double *values = points.values + i * config->space.n_values;
        if (points.simulated[i])
            add_result(import,
                       (struct sample){.values = values,
                                       .outputs = points.outputs + i * config->simulator.n_outputs,
                                       .started = NAN,
                                       .context = (int32_t)points.contexts[i]});
        else if (space_reduce(&config->space, values, planner->point))
            search_suggest(planner->contexts[points.contexts[i]].search, planner->point);
    }
    import->skipped = points.skipped;
    known_free(&points);
    return read;
}

/* Finds the old archive's column for each value and then each output. */
static bool match_columns(const struct config *config, const struct archive_problem *old,
                          size_t *columns, struct error *error) {
    const struct space *space = &config->space;
    for (size_t i = 0; i < space->n_values; i++)
        if ((*columns++ = space_find(&old->space, space->parameters[i].name)) ==
            old->space.n_values)
            return error_set(error, ERROR_USAGE, "it has no parameter \"%s\"",
                             space->parameters[i].name);
    for (size_t i = 0; i < config->simulator.n_outputs; i++)
        if ((*columns++ = texts_find(&old->output_names, config->simulator.outputs[i])) ==
            old->output_names.count)
            return error_set(error, ERROR_USAGE, "it has no output \"%s\"",
                             config->simulator.outputs[i]);
    for (size_t i = 0; i < old->space.n_values; i++)
        if (space_find(space, old->space.parameters[i].name) == space->n_values)
            return error_set(error, ERROR_USAGE,
                             "its results depend on \"%s\", which this config lacks; add it as a "
                             "fixed parameter",
                             old->space.parameters[i].name);
    return true;
}

/* A text choice keeps its text, not its index. NaN if the new parameter has no such choice. */
static double translate(const struct parameter *from, const struct parameter *to, double value) {
    const char *label = parameter_label(from, value);
    if (!label || !to->labels)
        return label || to->labels ? NAN : value;
    size_t index = texts_find(&(struct texts){to->n_choices, to->labels}, label);
    return index < to->n_choices ? to->choices[index] : NAN;
}

/* Contexts that differ only in their targets share their values, and so each other's results. */
static bool fits_context(const struct space *space, size_t context, const double *values) {
    const double *fixed = space->fixed + context * space->n_values;
    for (size_t i = 0; i < space->n_values; i++)
        if (!isnan(fixed[i]) && values[i] != fixed[i])
            return false;
    return space_in_context(space, context, values);
}

static void import_row(struct import *import, const struct archive *old, size_t row,
                       const size_t *columns, double *numbers) {
    const struct config *config = import->planner->config;
    const struct space *space = &config->space;
    struct sample sample = samples_at(&old->samples, row);
    bool usable = sample.status == SAMPLE_OK || sample.status == SAMPLE_INVALID;
    for (size_t i = 0; i < space->n_values; i++)
        numbers[i] = translate(&old->problem.space.parameters[columns[i]], &space->parameters[i],
                               sample.values[columns[i]]);
    for (size_t i = space->n_values; i < space->n_values + config->simulator.n_outputs; i++)
        usable &= isfinite(numbers[i] = sample.outputs[columns[i]]);
    usable = usable && space_reduce(space, numbers, import->planner->point);
    sample.values = numbers;
    sample.outputs = numbers + space->n_values;
    size_t takers = 0;
    for (size_t context = 0; usable && context < space->n_contexts; context++)
        if (fits_context(space, context, numbers)) {
            sample.context = (int32_t)context;
            add_result(import, sample);
            takers++;
        }
    import->skipped += takers == 0;
}

static bool import_archive(struct import *import, const char *path, struct error *error) {
    const struct config *config = import->planner->config;
    struct archive *old = archive_read(path, ARCHIVE_FULL, error);
    if (!old)
        return false;
    size_t width = config->space.n_values + config->simulator.n_outputs;
    size_t *columns = NEW(size_t, width);
    double *numbers = NEW(double, width);
    bool matched = match_columns(config, &old->problem, columns, error) ||
                   error_prefix(error, "cannot start from %s", path);
    for (size_t row = 0; matched && row < old->samples.count; row++)
        import_row(import, old, row, columns, numbers);
    free(columns);
    free(numbers);
    archive_free(old);
    return matched;
}

void imports_suggest_start(struct planner *planner) {
    const struct space *space = &planner->config->space;
    if (space_start(space, planner->point))
        for (size_t context = 0; context < space->n_contexts; context++)
            search_suggest(planner->contexts[context].search, planner->point);
}

bool imports_apply(struct planner *planner, const char *path, struct error *error) {
    struct import import = import_begin(planner);
    bool done = (known_is_archive(path) ? import_archive : import_sheet)(&import, path, error);
    free(import.sorted);
    if (done && import.added > 0)
        console_note("took %zu result%s from %s", import.added, text_plural(import.added), path);
    if (done && import.skipped > 0 && (import.added > 0 || planner->evaluations == 0))
        console_note(
            "left out %zu row%s of %s: failed, or outside this config's ranges and contexts",
            import.skipped, text_plural(import.skipped), path);
    return done;
}
