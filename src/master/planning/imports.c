#include "master/planning/imports.h"

#include "common/archive/layout.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/import/gathering.h"
#include "common/import/known.h"
#include "master/console.h"
#include "master/planning/map/restore.h"

#include <math.h>
#include <string.h>

/* From a file in which no point has all cases, so many points are simulated anew. */
enum { MOST_SUGGESTED = 20 };

struct import {
    struct planner *planner;
    size_t *sorted; /* the rows that the archive had before this file, by compare_rows */
    size_t n_sorted, added, skipped;
    struct gathering gathering;
    size_t whole, partial; /* results of points that have every case, and of the others */
    bool with_traces;
};

static int compare_rows(const void *row, const void *other, void *table) {
    struct sample first = samples_at(table, *(const size_t *)row);
    struct sample second = samples_at(table, *(const size_t *)other);
    return samples_compare(table, &first, &second);
}

struct lookup {
    const struct sample_table *table;
    const struct sample *sample;
};

static int compare_lookup(const void *key, const void *row) {
    const struct lookup *lookup = key;
    struct sample stored = samples_at(lookup->table, *(const size_t *)row);
    return samples_compare(lookup->table, lookup->sample, &stored);
}

static struct import import_begin(struct planner *planner) {
    struct sample_table *samples = &planner->archive->samples;
    struct import import = {planner, NEW(size_t, samples->count), samples->count,
                            .gathering =
                                gathering_make(&planner->config->space, samples->n_outputs)};
    samples_keep_trace_terms(&import.gathering.results, samples->n_trace_terms);
    for (size_t row = 0; row < samples->count; row++)
        import.sorted[row] = row;
    qsort_r(import.sorted, import.n_sorted, sizeof *import.sorted, compare_rows, samples);
    return import;
}

static void add_result(struct import *import, struct sample sample) {
    sample.message = "";
    sample.traces.count = import->with_traces ? sample.traces.count : 0;
    sample.objective = sample.violation = NAN;
    sample.cluster = NO_CLUSTER;
    sample.worker = NO_WORKER;
    sample.status = SAMPLE_OK;
    sample.stage = STAGE_IMPORTED;
    gathering_add(&import->gathering, sample);
}

static bool is_stored(const struct import *import, size_t result) {
    struct sample sample = gathering_at(&import->gathering, result);
    return bsearch(&(struct lookup){&import->planner->archive->samples, &sample}, import->sorted,
                   import->n_sorted, sizeof *import->sorted, compare_lookup);
}

/* `results` has one for each case, or NO_SAMPLE. */
static void take_trial(struct import *import, const size_t *results, size_t width) {
    struct planner *planner = import->planner;
    size_t present = 0, stored = 0;
    for (size_t k = 0; k < width; k++) {
        present += results[k] != NO_SAMPLE;
        stored += results[k] != NO_SAMPLE && is_stored(import, results[k]);
    }
    *(present == width ? &import->whole : &import->partial) += present;
    if (present < width || stored == width)
        return;
    uint32_t number = planner_number_trial(planner);
    for (size_t k = 0; k < width; k++) {
        struct sample sample = gathering_at(&import->gathering, results[k]);
        sample.trial = number;
        planner_tell(planner, samples_add(&planner->archive->samples, &sample), NULL);
        import->added++;
    }
}

static void suggest_trial(struct import *import, const size_t *results) {
    struct planner *planner = import->planner;
    while (*results == NO_SAMPLE)
        results++;
    struct sample sample = gathering_at(&import->gathering, *results);
    if (space_reduce(&planner->config->space, sample.values, planner->point))
        search_suggest(planner->contexts[sample.context].search, planner->point);
}

static void take_trials(struct import *import, bool suggest_first) {
    size_t width = space_runs_per_point(&import->planner->config->space), *results = NULL;
    size_t count = gathering_sort(&import->gathering, &results);
    for (size_t i = 0; i < count; i++)
        take_trial(import, results + i * width, width);
    for (size_t i = 0; suggest_first && import->whole == 0 && i < count && i < MOST_SUGGESTED; i++)
        suggest_trial(import, results + i * width);
    free(results);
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
                                       .case_index = (int32_t)points.cases[i],
                                       .context = (int32_t)points.contexts[i]});
        else if (space_reduce(&config->space, values, planner->point))
            search_suggest(planner->contexts[points.contexts[i]].search, planner->point);
    }
    import->skipped = points.skipped;
    take_trials(import, true);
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

/* A result stays with the case of its name. Where cases or contexts have files of their own, only
 * the name shows that they are the same. */
static bool fits_names(const struct config *config, size_t scenario, const struct archive *old,
                       size_t row) {
    const struct space *space = &config->space, *before = &old->problem.space;
    const char *context = before->context_names[old->samples.context[row]];
    const char *name = before->n_cases ? before->case_names[samples_case(&old->samples, row)] : "";
    size_t namesake = texts_find(&(struct texts){space->n_cases, space->case_names}, name);
    if (config->simulator.varies &&
        strcmp(context, space->context_names[scenario % space->n_contexts]) != 0)
        return false;
    return namesake == scenario / space->n_contexts ||
           (namesake == space->n_cases && !config->simulator.varies);
}

static void translate_values(const struct space *space, const struct archive *old, size_t row,
                             const size_t *columns, double *values) {
    for (size_t i = 0; i < space->n_values; i++)
        values[i] = translate(&old->problem.space.parameters[columns[i]], &space->parameters[i],
                              samples_at(&old->samples, row).values[columns[i]]);
}

static void import_row(struct import *import, const struct archive *old, size_t row,
                       const size_t *columns, double *numbers) {
    const struct config *config = import->planner->config;
    const struct space *space = &config->space;
    struct sample sample = samples_at(&old->samples, row);
    bool usable = sample.status == SAMPLE_OK || sample.status == SAMPLE_INVALID;
    translate_values(space, old, row, columns, numbers);
    for (size_t i = space->n_values; i < space->n_values + config->simulator.n_outputs; i++)
        usable &= isfinite(numbers[i] = sample.outputs[columns[i]]);
    usable = usable && space_reduce(space, numbers, import->planner->point);
    sample.values = numbers;
    sample.outputs = numbers + space->n_values;
    size_t takers = 0;
    for (size_t scenario = 0; usable && scenario < space_scenarios(space); scenario++)
        if (fits_context(space, scenario, numbers) && fits_names(config, scenario, old, row)) {
            sample.context = (int32_t)(scenario % space->n_contexts);
            sample.case_index = (int32_t)(scenario / space->n_contexts);
            add_result(import, sample);
            takers++;
        }
    import->skipped += takers == 0 && sample.stage != STAGE_CHECK;
}

/* When a case has been added, the old optima are the best places to start from. */
static void suggest_optima(struct import *import, const struct archive *old, const size_t *columns,
                           double *values) {
    struct planner *planner = import->planner;
    const struct space *space = &planner->config->space;
    for (size_t i = 0; i < old->findings.n_optima; i++) {
        translate_values(space, old, old->findings.optima[i].sample, columns, values);
        for (size_t s = 0; s < space_scenarios(space); s++)
            if (fits_context(space, s, values) && space_reduce(space, values, planner->point))
                search_suggest(planner->contexts[s % space->n_contexts].search, planner->point);
    }
}

static void restore_branches(struct planner *planner, const struct archive *old,
                             const size_t *columns, double *values) {
    const struct space *space = &planner->config->space;
    struct restorer restorer = restorer_make(planner->map, old, &planner->archive->problem);
    for (size_t i = 0; planner->map && i < old->findings.n_optima; i++) {
        translate_values(space, old, old->findings.optima[i].sample, columns, values);
        if (!space_reduce(space, values, planner->point))
            continue;
        for (size_t s = 0, context; s < space_scenarios(space); s++)
            if (fits_context(space, s, values)) {
                context = s % space->n_contexts;
                restorer_add(&restorer, i, context, planner->point,
                             trial_scorer_least_cost(&planner->scorer, context));
            }
    }
    restorer_finish(&restorer);
}

void imports_restore_branches(struct planner *planner, const char *path) {
    const struct config *config = planner->config;
    enum layout_fault fault;
    struct error ignored;
    struct archive *old =
        planner->map ? layout_read(path, (struct layout_request){.detail = ARCHIVE_SUMMARY}, &fault,
                                   &ignored)
                     : NULL;
    size_t *columns = NEW(size_t, config->space.n_values + config->simulator.n_outputs);
    double *values = NEW(double, config->space.n_values);
    if (old && match_columns(config, &old->problem, columns, &ignored))
        restore_branches(planner, old, columns, values);
    free(columns);
    free(values);
    archive_free(old);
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
    import->with_traces = trace_fits_same(&config->simulator.fits, &old->problem.fits);
    for (size_t row = 0; matched && row < old->samples.count; row++)
        import_row(import, old, row, columns, numbers);
    take_trials(import, false);
    if (import->partial > 0 && import->whole == 0)
        suggest_optima(import, old, columns, numbers);
    if (matched && import->added > 0)
        restore_branches(import->planner, old, columns, numbers);
    free(columns);
    free(numbers);
    archive_free(old);
    return matched;
}

/* A file that cannot be read has no results here; importing it reports why. */
static bool lacks_trace_terms(const struct config *config, const char *path) {
    struct error ignored;
    bool lacks = false;
    if (known_is_archive(path)) {
        struct archive *old = archive_read(path, ARCHIVE_FULL, &ignored);
        lacks = old && !(trace_fits_same(&config->simulator.fits, &old->problem.fits) &&
                         samples_have_trace_terms(&old->samples, config->simulator.fits.n_terms));
        archive_free(old);
        return lacks;
    }
    struct known_points points = {0};
    for (size_t i = 0, count = known_read(config, path, &points, &ignored) ? points.count : 0;
         i < count; i++)
        lacks |= points.simulated[i];
    known_free(&points);
    return lacks;
}

bool imports_have_trace_terms(const struct config *config) {
    bool all = true;
    for (size_t i = 0; all && config->simulator.fits.count && i < config->run.n_start_from; i++)
        all = !lacks_trace_terms(config, config->run.start_from[i]);
    return all;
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
    gathering_free(&import.gathering);
    if (done && import.added > 0)
        console_note("took %zu result%s from %s", import.added, text_plural(import.added), path);
    if (done && import.skipped > 0 && (import.added > 0 || planner->evaluations == 0))
        console_note(
            "left out %zu row%s of %s: failed, or outside this config's ranges and contexts",
            import.skipped, text_plural(import.skipped), path);
    if (done && import.partial > 0 && (import.added > 0 || planner->evaluations == 0))
        console_note("left out %zu result%s of %s: their points lack a case%s", import.partial,
                     text_plural(import.partial), path,
                     import.whole ? "" : ", so some of those points are simulated anew");
    return done;
}
