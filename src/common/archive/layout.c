#include "common/archive/layout.h"

#include "common/archive/problem.h"
#include "common/archive/store.h"
#include "common/base/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void transfer_list(struct store *store, const char *path, const char *name,
                          struct texts *texts) {
    store_texts(store, path, name, &texts->count, &texts->items);
}

static void transfer_stop_reason(struct store *store, enum stop_reason *reason) {
    char *name = store->reading ? NULL : memory_printf("%s", stop_reason_names[*reason]);
    store_text(store, "/", "stop_reason", &name);
    size_t index = texts_find(&(struct texts){STOP_REASON_COUNT, (char **)stop_reason_names}, name);
    if (store_require(store, index < STOP_REASON_COUNT, "stop_reason"))
        *reason = (enum stop_reason)index;
    free(name);
}

static void transfer_run(struct store *store, struct archive_run *run) {
    store_text(store, "/", "version", &run->version);
    store_text(store, "/", "config", &run->source.text);
    store_text(store, "/", "config_path", &run->source.path);
    store_text(store, "/", "config_folder", &run->source.folder);
    store_texts(store, "/", "overrides", &run->source.n_overrides, &run->source.overrides);
    transfer_stop_reason(store, &run->stop_reason);
    store_text(store, "/", "stop_message", &run->stop_message);
    store_text(store, "/", "method", &run->method);
    store_scalar(store, "/", "within", STORE_DOUBLE, &run->within);
    store_scalar(store, "/", "tolerance", STORE_DOUBLE, &run->tolerance);
    store_scalar(store, "/", "seed", STORE_UINT64, &run->seed);
    store_scalar(store, "/", "max_evaluations", STORE_UINT64, &run->max_evaluations);
    store_scalar(store, "/", "in_flight", STORE_UINT64, &run->in_flight);
    store_scalar(store, "/", "workers", STORE_UINT64, &run->workers);
    store_scalar(store, "/", "created", STORE_DOUBLE, &run->created);
    store_scalar(store, "/", "updated", STORE_DOUBLE, &run->updated);
    store_scalar(store, "/", "elapsed", STORE_DOUBLE, &run->elapsed);
}

/* The `names` or `units` attribute of a matrix of parameters. */
static void transfer_parameter_texts(struct store *store, const char *path, struct space *space,
                                     bool units) {
    struct texts texts = {0};
    for (size_t i = 0; !store->reading && i < space->n_values; i++)
        texts_add(&texts, units ? space->parameters[i].unit : space->parameters[i].name);
    transfer_list(store, path, units ? "units" : "names", &texts);
    if (store->reading && store_require(store, texts.count == space->n_values, path))
        for (size_t i = 0; i < texts.count; i++)
            *(units ? &space->parameters[i].unit : &space->parameters[i].name) =
                memory_printf("%s", texts.items[i]);
    texts_free(&texts);
}

static void transfer_headings(struct store *store, const char *parameters, const char *outputs,
                              struct archive_problem *problem) {
    transfer_parameter_texts(store, parameters, &problem->space, false);
    transfer_parameter_texts(store, parameters, &problem->space, true);
    transfer_list(store, outputs, "names", &problem->output_names);
    transfer_list(store, outputs, "units", &problem->output_units);
    store_require(store, problem->output_units.count == problem->output_names.count, outputs);
}

static void transfer_choices(struct store *store, struct parameter *parameter, size_t column) {
    char path[64];
    snprintf(path, sizeof path, "/problem/parameters/choices/%zu", column);
    if (store->reading ? !store_has(store, path) : parameter->n_choices == 0)
        return;
    store_count(store, path, &parameter->n_choices);
    store_new_array(store, path, STORE_DOUBLE, &parameter->choices,
                    STORE_LIST(parameter->n_choices));
    const struct axis *axis = &parameter->axis;
    store_require(store,
                  !parameter->free || (axis->min == 0 && axis->step == 1 && !axis->log &&
                                       axis->max + 1 == (double)parameter->n_choices),
                  path);
    if (store->reading ? !store_has_attribute(store, path, "labels") : !parameter->labels)
        return;
    struct texts labels = {parameter->n_choices, parameter->labels};
    transfer_list(store, path, "labels", &labels);
    if (store->reading && store_require(store, labels.count == parameter->n_choices, path))
        parameter->labels = labels.items;
    else if (store->reading)
        texts_free(&labels);
}

static void transfer_parameters(struct store *store, struct space *space) {
    store_group(store, "/problem/parameters");
    store_group(store, "/problem/parameters/choices");
    store_count(store, "/problem/parameters/free", &space->n_values);
    if (store->reading) {
        space->parameters = NEW(struct parameter, space->n_values);
        space->axes = NEW(struct axis, space->n_values);
    }
    struct parameter *all = space->parameters;
    size_t count = space->n_values;
    STORE_MEMBERS(store, "/problem/parameters/free", STORE_FLAG, all, count, free);
    STORE_MEMBERS(store, "/problem/parameters/log", STORE_FLAG, all, count, axis.log);
    STORE_MEMBERS(store, "/problem/parameters/min", STORE_DOUBLE, all, count, axis.min);
    STORE_MEMBERS(store, "/problem/parameters/max", STORE_DOUBLE, all, count, axis.max);
    STORE_MEMBERS(store, "/problem/parameters/step", STORE_DOUBLE, all, count, axis.step);
    STORE_MEMBERS(store, "/problem/parameters/start", STORE_DOUBLE, all, count, start);
    for (size_t i = 0; i < count; i++) {
        transfer_choices(store, &all[i], i);
        if (store->reading && all[i].free)
            space->axes[space->dim++] = all[i].axis;
    }
}

static void transfer_problem(struct store *store, struct archive_problem *problem) {
    store_text(store, "/", "description", &problem->description);
    store_group(store, "/problem");
    store_scalar(store, "/problem", "maximize", STORE_FLAG, &problem->maximize);
    store_text(store, "/problem", "objective", &problem->objective);
    transfer_list(store, "/problem", "constraints", &problem->constraints);
    transfer_list(store, "/problem/files", NULL, &problem->files);
    transfer_list(store, "/problem/file_checksums", NULL, &problem->file_checksums);
    store_require(store, problem->files.count == problem->file_checksums.count, "/problem/files");
    struct space *space = &problem->space;
    transfer_parameters(store, space);

    store_group(store, "/contexts");
    store_texts(store, "/contexts/names", NULL, &space->n_contexts, &space->context_names);
    store_require(store, space->n_contexts > 0, "/contexts/names");
    store_new_array(store, "/contexts/parameters", STORE_DOUBLE, &space->fixed,
                    STORE_MATRIX(space->n_contexts, space->n_values));
    if (store->reading)
        transfer_list(store, "/contexts/targets", "names", &problem->target_names);
    struct store_shape shape = STORE_MATRIX(space->n_contexts, problem->target_names.count);
    store_new_array(store, "/contexts/targets", STORE_DOUBLE, &problem->targets, shape);
    store_new_array(store, "/contexts/weights", STORE_DOUBLE, &problem->weights, shape);
    if (!store->reading) {
        transfer_list(store, "/contexts/targets", "names", &problem->target_names);
        transfer_list(store, "/contexts/weights", "names", &problem->target_names);
    }
}

static void transfer_samples(struct store *store, struct sample_table *table,
                             enum archive_detail detail) {
    struct store_shape rows = STORE_LIST(table->count);
    store_array(store, "/checkpoint/checksums", STORE_UINT32, table->checksum, rows);
    store_array(store, "/samples/objective", STORE_DOUBLE, table->objective, rows);
    store_array(store, "/samples/violation", STORE_DOUBLE, table->violation, rows);
    store_array(store, "/samples/started", STORE_DOUBLE, table->started, rows);
    store_array(store, "/samples/seconds", STORE_DOUBLE, table->seconds, rows);
    store_array(store, "/samples/context", STORE_INT32, table->context, rows);
    store_array(store, "/samples/cluster", STORE_INT32, table->cluster, rows);
    store_array(store, "/samples/worker", STORE_INT32, table->worker, rows);
    store_array(store, "/samples/message", STORE_INT32, table->message, rows);
    store_array(store, "/samples/status", STORE_STATUS, table->status, rows);
    store_array(store, "/samples/stage", STORE_STAGE, table->stage, rows);
    store_array(store, "/samples/feasible", STORE_BYTE, table->feasible, rows);
    if (detail >= ARCHIVE_OUTPUTS)
        store_array(store, "/samples/outputs", STORE_DOUBLE, table->outputs,
                    STORE_MATRIX(table->count, table->n_outputs));
    if (detail >= ARCHIVE_FULL)
        store_array(store, "/samples/parameters", STORE_DOUBLE, table->values,
                    STORE_MATRIX(table->count, table->n_values));
}

static void transfer_messages(struct store *store, struct sample_table *table) {
    store_texts(store, "/samples/messages", NULL, &table->n_messages, &table->messages);
    if (!store->reading)
        return;
    table->messages_capacity = table->n_messages;
    for (size_t row = 0; row < table->count; row++)
        if (store->failed || (size_t)table->message[row] >= table->n_messages)
            table->message[row] = NO_MESSAGE;
}

/* HDF5 keeps no checksum of texts. This one also tells whose rows a damaged archive holds. */
static void transfer_seal(struct store *store, const struct archive_problem *problem) {
    uint32_t expected = problem_checksum(problem), seal = expected;
    store_scalar(store, "/checkpoint", "problem", STORE_UINT32, &seal);
    store_require(store, seal == expected, "the description");
}

static void transfer_optima(struct store *store, struct archive_findings *findings) {
    store_group(store, "/optima");
    store_count(store, "/optima/sample", &findings->n_optima);
    size_t count = findings->n_optima;
    if (store->reading)
        findings->optima = NEW(struct archive_optimum, count);
    struct archive_optimum *all = findings->optima;
    STORE_MEMBERS(store, "/optima/sample", STORE_INDEX, all, count, sample);
    STORE_MEMBERS(store, "/optima/objective", STORE_DOUBLE, all, count, objective);
    STORE_MEMBERS(store, "/optima/standard_error", STORE_DOUBLE, all, count, standard_error);
    STORE_MEMBERS(store, "/optima/repeats", STORE_INDEX, all, count, repeats);
    STORE_MEMBERS(store, "/optima/context", STORE_INT32, all, count, context);
    STORE_MEMBERS(store, "/optima/cluster", STORE_INT32, all, count, cluster);
    STORE_MEMBERS(store, "/optima/converged", STORE_FLAG, all, count, converged);
    STORE_MEMBERS(store, "/optima/flat", STORE_FLAG, all, count, flat);
}

static void transfer_clusters(struct store *store, struct archive_findings *findings, size_t dim) {
    store_group(store, "/clusters");
    store_group(store, "/clusters/history");
    store_count(store, "/clusters/id", &findings->n_clusters);
    store_count(store, "/clusters/history/cluster", &findings->n_events);
    if (store->reading) {
        findings->clusters = NEW(struct archive_cluster, findings->n_clusters);
        findings->events = NEW(struct archive_event, findings->n_events);
    }
    struct archive_cluster *all = findings->clusters;
    size_t count = findings->n_clusters;
    STORE_MEMBERS(store, "/clusters/context", STORE_INT32, all, count, context);
    STORE_MEMBERS(store, "/clusters/id", STORE_INT32, all, count, id);
    STORE_MEMBERS(store, "/clusters/state", STORE_CLUSTER_STATE, all, count, state);
    STORE_MEMBERS(store, "/clusters/best_sample", STORE_INDEX, all, count, best_sample);
    STORE_MEMBERS(store, "/clusters/evaluations", STORE_INDEX, all, count, evaluations);
    store_new_array(store, "/clusters/mean", STORE_DOUBLE, &findings->means,
                    STORE_MATRIX(count, dim));
    store_new_array(store, "/clusters/covariance", STORE_DOUBLE, &findings->covariances,
                    (struct store_shape){3, {count, dim, dim}});
    struct archive_event *events = findings->events;
    count = findings->n_events;
    STORE_MEMBERS(store, "/clusters/history/context", STORE_INT32, events, count, context);
    STORE_MEMBERS(store, "/clusters/history/cluster", STORE_INT32, events, count, cluster);
    STORE_MEMBERS(store, "/clusters/history/state", STORE_CLUSTER_STATE, events, count, state);
    STORE_MEMBERS(store, "/clusters/history/samples", STORE_INDEX, events, count, samples);
    STORE_MEMBERS(store, "/clusters/history/objective", STORE_DOUBLE, events, count, objective);
    STORE_MEMBERS(store, "/clusters/history/spread", STORE_DOUBLE, events, count, spread);
}

static void transfer_bytes(struct store *store, const char *path, struct archive_bytes *bytes) {
    store_count(store, path, &bytes->size);
    store_new_array(store, path, STORE_BYTE, &bytes->data, STORE_LIST(bytes->size));
}

static void transfer_checkpoint(struct store *store, struct archive_checkpoint *checkpoint,
                                bool with_state) {
    store_scalar(store, "/checkpoint", "journal_id", STORE_UINT64, &checkpoint->journal_id);
    store_scalar(store, "/checkpoint", "journal_offset", STORE_UINT64, &checkpoint->journal_offset);
    transfer_bytes(store, "/checkpoint/waiting", &checkpoint->waiting);
    if (with_state)
        transfer_bytes(store, "/checkpoint/state", &checkpoint->state);
}

static void write_optima_rows(struct store *store, const char *path, const struct archive *archive,
                              const double *matrix, size_t width) {
    size_t count = archive->findings.n_optima;
    double *rows = NEW(double, count *width);
    for (size_t i = 0; i < count; i++)
        memcpy(rows + i * width, matrix + archive->findings.optima[i].sample * width,
               width * sizeof *rows);
    store_array(store, path, STORE_DOUBLE, rows, STORE_MATRIX(count, width));
    free(rows);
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
    const struct sample_table *samples = &archive->samples;
    struct store store = store_create(path);
    int32_t version = ARCHIVE_FORMAT_VERSION;
    store_scalar(&store, "/", "format_version", STORE_INT32, &version);
    transfer_run(&store, &view.run);
    transfer_problem(&store, &view.problem);
    store_group(&store, "/samples");
    store_group(&store, "/checkpoint");
    transfer_seal(&store, &view.problem);
    transfer_samples(&store, &view.samples, ARCHIVE_FULL);
    transfer_messages(&store, &view.samples);
    transfer_headings(&store, "/samples/parameters", "/samples/outputs", &view.problem);
    transfer_optima(&store, &view.findings);
    write_optima_rows(&store, "/optima/parameters", archive, samples->values, samples->n_values);
    write_optima_rows(&store, "/optima/outputs", archive, samples->outputs, samples->n_outputs);
    transfer_headings(&store, "/optima/parameters", "/optima/outputs", &view.problem);
    write_context_rows(&store, "/contexts/start_sample", archive, archive_start_sample);
    write_context_rows(&store, "/contexts/best_sample", archive, archive_best_sample);
    transfer_clusters(&store, &view.findings, view.problem.space.dim);
    transfer_checkpoint(&store, &view.checkpoint, true);
    return store_close(&store) || error_set(error, ERROR_RUNTIME, "%s", store.cause);
}

/* Into an empty table of the right width. */
static void read_samples(struct store *store, struct sample_table *table,
                         enum archive_detail detail) {
    size_t count = 0;
    store_count(store, "/samples/status", &count);
    size_t width = table->n_values + table->n_outputs + 1;
    if (!store_require(store, count <= store->max_items / width, "/samples"))
        return;
    samples_reserve(table, count + 1);
    /* Fresh zeros take no memory until they are written to. */
    free(table->values);
    free(table->outputs);
    table->values = NEW(double, table->capacity * table->n_values);
    table->outputs = NEW(double, table->capacity * table->n_outputs);
    table->count = count;
    transfer_samples(store, table, detail);
    if (store->failed)
        table->count = 0;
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
                (size_t)findings->optima[i].context < n_contexts;
    store_require(store, valid, "/optima");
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
    free(best);
}

static void read_contents(struct store *store, struct archive *archive,
                          struct layout_request request) {
    transfer_run(store, &archive->run);
    transfer_problem(store, &archive->problem);
    transfer_seal(store, &archive->problem);
    transfer_headings(store, "/samples/parameters", "/samples/outputs", &archive->problem);
    samples_init(&archive->samples, archive->problem.space.n_values,
                 archive->problem.output_names.count);
    read_samples(store, &archive->samples, request.detail);
    transfer_messages(store, &archive->samples);
    archive->checkpointed = archive->samples.count;
    transfer_checkpoint(store, &archive->checkpoint, request.resuming);
    if (request.resuming)
        return;
    transfer_optima(store, &archive->findings);
    if (request.detail == ARCHIVE_FULL)
        transfer_clusters(store, &archive->findings, archive->problem.space.dim);
    check_indices(store, archive);
    if (request.detail < ARCHIVE_FULL)
        read_notable_rows(store, archive);
    for (size_t row = 0;
         request.detail == ARCHIVE_FULL && !store->failed && row < archive->samples.count; row++)
        if (!samples_intact(&archive->samples, row)) {
            char where[64];
            snprintf(where, sizeof where, "row %zu of /samples", row);
            store_require(store, false, where);
        }
}

static bool check_version(struct store *store, const char *path, struct error *error) {
    if (!store->failed && H5Aexists(store->file, "format_version") == 0)
        return error_set(error, ERROR_USAGE, "%s is an HDF5 file, but not an mmopt archive", path);
    int32_t version = 0;
    store_scalar(store, "/", "format_version", STORE_INT32, &version);
    if (version > ARCHIVE_FORMAT_VERSION)
        return error_set(error, ERROR_USAGE,
                         "%s has format version %d, which is newer than the version %d that this "
                         "mmopt reads; use a newer mmopt",
                         path, version, ARCHIVE_FORMAT_VERSION);
    return true;
}

struct archive *layout_read(const char *path, struct layout_request request,
                            enum layout_fault *fault, struct error *error) {
    *fault = LAYOUT_UNREADABLE;
    if (access(path, R_OK) != 0) {
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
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
    transfer_seal(&store, &archive->problem);
    read_samples(&store, &archive->samples, ARCHIVE_FULL);
    transfer_messages(&store, &archive->samples);
    store_close(&store);
}
