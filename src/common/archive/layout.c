#include "common/archive/layout.h"

#include "common/archive/outputs.h"
#include "common/archive/parts.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"

#include <errno.h>
#include <string.h>

static void write_optima_rows(struct store *store, const struct archive *archive) {
    const struct sample_table *samples = &archive->samples;
    size_t count = archive->findings.n_optima, d = samples->n_values, m = samples->n_outputs;
    double *values = NEW(double, count *d), *outputs = NEW(double, count *m);
    for (size_t i = 0; i < count; i++) {
        const struct archive_optimum *optimum = &archive->findings.optima[i];
        double *means = outputs_of_optimum(archive, optimum);
        memcpy(values + i * d, samples_at(samples, optimum->sample).values, d * sizeof *values);
        memcpy(outputs + i * m, means, m * sizeof *outputs);
        free(means);
    }
    store_array(store, "/optima/parameters", STORE_DOUBLE, values, STORE_MATRIX(count, d));
    store_array(store, "/optima/outputs", STORE_DOUBLE, outputs, STORE_MATRIX(count, m));
    free(values);
    free(outputs);
}

static void write_checks(struct store *store, struct archive *archive) {
    size_t count = archive->findings.n_checks, d = archive->samples.n_values;
    double *values = NEW(double, count *d);
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * d, archive->samples.values + archive->findings.checks[i].sample * d,
               d * sizeof *values);
    parts_checks(store, &archive->findings);
    store_array(store, "/checks/parameters", STORE_DOUBLE, values, STORE_MATRIX(count, d));
    parts_parameter_headings(store, "/checks/parameters", &archive->problem.space);
    free(values);
}

static void write_optima_cases(struct store *store, const struct archive *archive) {
    size_t count = archive->findings.n_optima, width = archive->problem.space.n_cases;
    size_t *rows = NEW(size_t, count * width);
    for (size_t i = 0; i < count; i++) {
        size_t *own = trials_rows(&archive->samples, archive->findings.optima[i].sample);
        memcpy(rows + i * width, own, width * sizeof *rows);
        free(own);
    }
    store_array(store, "/optima/case_samples", STORE_INDEX, rows, STORE_MATRIX(count, width));
    free(rows);
}

static void transfer_responses(struct store *store, int32_t **responses, size_t n_contexts) {
    store_new_array(store, "/contexts/has_effect", STORE_INT32, responses, STORE_LIST(n_contexts));
}

static void write_context_rows(struct store *store, const char *path, const struct archive *archive,
                               size_t (*find)(const struct archive *, size_t)) {
    size_t count = archive->problem.space.n_contexts, *rows = NEW(size_t, count);
    for (size_t context = 0; context < count; context++)
        rows[context] = find(archive, context);
    store_array(store, path, STORE_INDEX, rows, STORE_LIST(count));
    free(rows);
}

bool layout_write(const struct archive *archive, const char *path, struct error *error) {
    struct archive view = *archive; /* a writing store changes nothing */
    struct store store = store_create(path);
    store.version = ARCHIVE_FORMAT_VERSION;
    store_scalar(&store, "/", "format_version", STORE_INT32, &store.version);
    parts_run(&store, &view.run);
    parts_problem(&store, &view.problem);
    store_group(&store, "/samples");
    store_group(&store, "/checkpoint");
    parts_seal(&store, &view.problem);
    parts_samples(&store, &view.samples, ARCHIVE_FULL);
    parts_messages(&store, &view.samples);
    parts_headings(&store, "/samples/parameters", "/samples/outputs", &view.problem);
    parts_optima(&store, &view.findings);
    write_optima_rows(&store, archive);
    if (view.problem.space.n_cases)
        write_optima_cases(&store, archive);
    parts_headings(&store, "/optima/parameters", "/optima/outputs", &view.problem);
    write_checks(&store, &view);
    write_context_rows(&store, "/contexts/start_sample", archive, archive_start_sample);
    write_context_rows(&store, "/contexts/best_sample", archive, archive_best_sample);
    parts_outlooks(&store, &view.findings, view.problem.space.n_contexts);
    parts_idle(&store, &view.findings, &view.problem.space);
    int32_t *responses = outputs_responses(archive);
    transfer_responses(&store, &responses, view.problem.space.n_contexts);
    free(responses);
    parts_clusters(&store, &view.findings, view.problem.space.dim);
    parts_checkpoint(&store, &view.checkpoint, true);
    return store_close(&store) || error_set(error, ERROR_RUNTIME, "%s", store.cause);
}

/* Into an empty table of the right width. */
static void read_samples(struct store *store, struct sample_table *table,
                         enum archive_detail detail) {
    size_t count = 0;
    store_count(store, "/samples/status", &count);
    size_t width = table->n_values + table->n_outputs + table->n_trace_terms + 1;
    if (!store_require(store, count <= store->max_items / width, "/samples"))
        return;
    samples_reserve(table, count + 1);
    /* Fresh zeros take no memory until they are written to. */
    free(table->values);
    free(table->outputs);
    table->values = NEW(double, table->capacity * table->n_values);
    table->outputs = NEW(double, table->capacity * table->n_outputs);
    samples_keep_trace_terms(table, table->n_trace_terms);
    table->count = count;
    parts_samples(store, table, detail);
    if (store->failed)
        table->count = 0;
    trials_set_rule(table, table->cases.rule);
}

/* Whatever is used as an index must be in range. */
static void check_indices(struct store *store, const struct archive *archive) {
    const struct sample_table *table = &archive->samples;
    const struct archive_findings *findings = &archive->findings;
    size_t n_contexts = archive->problem.space.n_contexts;
    bool valid = !store->failed;
    for (size_t row = 0; valid && row < table->count; row++)
        valid = samples_in_range(table, row, n_contexts);
    store_require(store, valid, "/samples");
    for (size_t i = 0; valid && i < findings->n_optima; i++)
        valid = findings->optima[i].sample < table->count &&
                (size_t)findings->optima[i].context < n_contexts &&
                trials_worst(table, findings->optima[i].sample) != NO_SAMPLE;
    store_require(store, valid, "/optima");
    for (size_t i = 0; valid && i < findings->n_checks; i++)
        valid = findings->checks[i].sample < table->count;
    store_require(store, valid, "/checks");
    for (size_t i = 0; valid && i < findings->n_clusters; i++) {
        const struct archive_cluster *cluster = &findings->clusters[i];
        valid = (size_t)cluster->context < n_contexts && cluster->state < CLUSTER_STATE_COUNT &&
                (cluster->best_sample < table->count || cluster->best_sample == NO_SAMPLE);
    }
    for (size_t i = 0; valid && i < findings->n_events; i++)
        valid = (size_t)findings->events[i].context < n_contexts &&
                findings->events[i].state < CLUSTER_STATE_COUNT;
    store_require(store, valid, "/clusters");
}

static void read_whole_row(struct store *store, struct sample_table *table, size_t row) {
    if (row == NO_SAMPLE || !store_require(store, row < table->count, "/contexts"))
        return;
    store_read_row(store, "/samples/parameters", table->values, table->n_values, row);
    store_read_row(store, "/samples/outputs", table->outputs, table->n_outputs, row);
    if (table->n_trace_terms)
        store_read_row(store, "/samples/trace_terms", table->trace_terms, table->n_trace_terms,
                       row);
    store_require(store, samples_intact(table, row), "/samples");
}

static void read_notable_rows(struct store *store, struct archive *archive) {
    size_t count = archive->problem.space.n_contexts, *best = NULL;
    store_new_array(store, "/contexts/start_sample", STORE_INDEX, &archive->stored_starts,
                    STORE_LIST(count));
    store_new_array(store, "/contexts/best_sample", STORE_INDEX, &best, STORE_LIST(count));
    for (size_t context = 0; context < count && !store->failed; context++) {
        read_whole_row(store, &archive->samples, archive->stored_starts[context]);
        read_whole_row(store, &archive->samples, best[context]);
    }
    for (size_t i = 0; i < archive->findings.n_optima; i++)
        read_whole_row(store, &archive->samples, archive->findings.optima[i].sample);
    for (size_t i = 0; i < archive->findings.n_checks; i++)
        read_whole_row(store, &archive->samples, archive->findings.checks[i].sample);
    free(best);
}

static void check_rows(struct store *store, const struct sample_table *table) {
    for (size_t row = 0; row < table->count && !store->failed; row++)
        if (!samples_intact(table, row)) {
            char where[64];
            snprintf(where, sizeof where, "row %zu of /samples", row);
            store_require(store, false, where);
        }
}

/* See outputs.h and trials.h. Format 1 does not say whether the outputs have varied. */
static bool needs_every_row(struct store *store, const struct archive *archive) {
    if (store->version < 2 || archive->problem.space.n_cases)
        return true;
    size_t n_contexts = archive->problem.space.n_contexts;
    int32_t *responses = NULL;
    transfer_responses(store, &responses, n_contexts);
    bool needed = false;
    for (size_t context = 0; context < n_contexts && !store->failed; context++)
        needed |= responses[context] != RESPONSE_SOME;
    for (size_t i = 0; i < archive->findings.n_optima; i++)
        needed |= archive->findings.optima[i].repeats > 1;
    free(responses);
    return needed;
}

static void read_contents(struct store *store, struct archive *archive,
                          struct layout_request request) {
    parts_run(store, &archive->run);
    parts_problem(store, &archive->problem);
    parts_seal(store, &archive->problem);
    parts_headings(store, "/samples/parameters", "/samples/outputs", &archive->problem);
    if (!request.resuming) {
        parts_optima(store, &archive->findings);
        parts_checks(store, &archive->findings);
        parts_outlooks(store, &archive->findings, archive->problem.space.n_contexts);
        parts_idle(store, &archive->findings, &archive->problem.space);
        if (needs_every_row(store, archive))
            request.detail = ARCHIVE_FULL;
    }
    archive_init_samples(archive);
    read_samples(store, &archive->samples, request.detail);
    parts_messages(store, &archive->samples);
    parts_checkpoint(store, &archive->checkpoint, request.with_state);
    if (store_require(store, archive->checkpoint.later_rows <= archive->samples.count,
                      "/checkpoint"))
        archive->checkpointed = archive->samples.count - archive->checkpoint.later_rows;
    if (request.resuming)
        return;
    if (request.detail == ARCHIVE_FULL)
        parts_clusters(store, &archive->findings, archive->problem.space.dim);
    check_indices(store, archive);
    if (request.detail < ARCHIVE_FULL)
        read_notable_rows(store, archive);
    else
        check_rows(store, &archive->samples);
}

static bool check_version(struct store *store, const char *path, struct error *error) {
    if (!store->failed && H5Aexists(store->file, "format_version") == 0)
        return error_set(error, ERROR_USAGE, "%s is an HDF5 file, but not an mmopt archive", path);
    store_scalar(store, "/", "format_version", STORE_INT32, &store->version);
    if (store->version > ARCHIVE_FORMAT_VERSION)
        return error_set(error, ERROR_USAGE,
                         "%s has format version %d, which is newer than the version %d that this "
                         "mmopt reads; use a newer mmopt",
                         path, store->version, ARCHIVE_FORMAT_VERSION);
    return true;
}

static bool check_signature(const char *path, enum layout_fault *fault, struct error *error) {
    static const char signature[] = "\211HDF\r\n\032\n";
    char start[sizeof signature] = "";
    FILE *file = fopen(path, "rbe");
    bool read = file && (fread(start, sizeof start - 1, 1, file) == 1 || !ferror(file));
    int cause = errno;
    if (file)
        fclose(file);
    *fault = read ? LAYOUT_DAMAGED : LAYOUT_UNREADABLE;
    if (!read)
        return error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(cause));
    return strcmp(start, signature) == 0 ||
           error_set(error, ERROR_USAGE,
                     "%s is not an HDF5 file, so it is either not a run's archive or a damaged one",
                     path);
}

struct archive *layout_read(const char *path, struct layout_request request,
                            enum layout_fault *fault, struct error *error) {
    if (!check_signature(path, fault, error))
        return NULL;
    struct archive *archive = NEW(struct archive, 1);
    struct store store = store_open(path, false);
    bool ours = check_version(&store, path, error);
    if (ours && !store.failed)
        read_contents(&store, archive, request);
    bool sound = store_close(&store);
    if (ours && sound)
        return archive;
    *fault = ours ? LAYOUT_DAMAGED : LAYOUT_FOREIGN;
    if (ours)
        error_set(error, ERROR_RUNTIME, "%s is damaged: %s", path, store.cause);
    archive_free(archive);
    return NULL;
}

void layout_salvage(const char *path, struct archive *archive) {
    struct store store = store_open(path, true);
    parts_seal(&store, &archive->problem);
    if (!store.failed && store_has(&store, "/samples/status") &&
        !store_has(&store, "/samples/trace_terms")) {
        trace_fits_free(&archive->problem.fits);
        samples_keep_trace_terms(&archive->samples, 0);
    }
    read_samples(&store, &archive->samples, ARCHIVE_FULL);
    parts_messages(&store, &archive->samples);
    store_close(&store);
}
