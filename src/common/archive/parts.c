#include "common/archive/parts.h"

#include "common/archive/problem.h"
#include "common/archive/traces.h"
#include "common/base/memory.h"

#include <stdio.h>

static void transfer_list(struct store *store, const char *path, const char *name,
                          struct texts *texts) {
    store_texts(store, path, name, &texts->count, &texts->items);
}

/* An attribute that is one of `count` words. Returns its index. */
static size_t transfer_word(struct store *store, const char *path, const char *name,
                            const char *const *words, size_t count, size_t index) {
    char *word = store->reading ? NULL : memory_printf("%s", words[index]);
    store_text(store, path, name, &word);
    size_t found = texts_find(&(struct texts){count, (char **)words}, word);
    free(word);
    return store_require(store, found < count, name) ? found : index;
}

void parts_run(struct store *store, struct archive_run *run) {
    store_text(store, "/", "version", &run->version);
    store_text(store, "/", "config", &run->source.text);
    store_text(store, "/", "config_path", &run->source.path);
    store_text(store, "/", "config_folder", &run->source.folder);
    store_texts(store, "/", "overrides", &run->source.n_overrides, &run->source.overrides);
    run->stop_reason = (enum stop_reason)transfer_word(store, "/", "stop_reason", stop_reason_names,
                                                       STOP_REASON_COUNT, run->stop_reason);
    store_text(store, "/", "stop_message", &run->stop_message);
    store_text(store, "/", "method", &run->method);
    store_scalar(store, "/", "within", STORE_DOUBLE, &run->within);
    store_scalar(store, "/", "tolerance", STORE_DOUBLE, &run->tolerance);
    store_scalar(store, "/", "seed", STORE_UINT64, &run->seed);
    store_scalar(store, "/", "max_evaluations", STORE_UINT64, &run->max_evaluations);
    if (!store->reading || store_has_attribute(store, "/", "may_end_early"))
        store_scalar(store, "/", "may_end_early", STORE_FLAG, &run->may_end_early);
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

void parts_parameter_headings(struct store *store, const char *path, struct space *space) {
    transfer_parameter_texts(store, path, space, false);
    transfer_parameter_texts(store, path, space, true);
}

void parts_headings(struct store *store, const char *parameters, const char *outputs,
                    struct archive_problem *problem) {
    parts_parameter_headings(store, parameters, &problem->space);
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
    if (!store->reading || store_has(store, "/problem/parameters/separates"))
        STORE_MEMBERS(store, "/problem/parameters/separates", STORE_FLAG, all, count, separates);
    for (size_t i = 0; i < count; i++) {
        transfer_choices(store, &all[i], i);
        if (store->version < 2)
            all[i].separates = all[i].labels && !all[i].free;
        if (store->reading && all[i].free)
            space->axes[space->dim++] = all[i].axis;
    }
}

static void transfer_cases(struct store *store, struct archive_problem *problem) {
    struct space *space = &problem->space;
    if (store->reading ? !store_has(store, "/cases") : space->n_cases == 0)
        return;
    store_group(store, "/cases");
    store_texts(store, "/cases/names", NULL, &space->n_cases, &space->case_names);
    problem->over_cases = (enum over_cases)transfer_word(
        store, "/cases", "over_cases", over_cases_names, OVER_CASES_COUNT, problem->over_cases);
}

/* The fixed values and the targets of the first `count` scenarios. */
static void transfer_scenarios(struct store *store, struct archive_problem *problem,
                               const char *group, size_t count) {
    char path[64];
    snprintf(path, sizeof path, "%s/parameters", group);
    store_new_array(store, path, STORE_DOUBLE, &problem->space.fixed,
                    STORE_MATRIX(count, problem->space.n_values));
    const struct {
        const char *name;
        double **cells;
    } tables[] = {{"targets", &problem->targets}, {"weights", &problem->weights}};
    for (size_t i = 0; i < LENGTH(tables); i++) {
        snprintf(path, sizeof path, "%s/%s", group, tables[i].name);
        if (store->reading && i == 0)
            transfer_list(store, path, "names", &problem->target_names);
        store_new_array(store, path, STORE_DOUBLE, tables[i].cells,
                        STORE_MATRIX(count, problem->target_names.count));
        if (!store->reading)
            transfer_list(store, path, "names", &problem->target_names);
    }
}

void parts_problem(struct store *store, struct archive_problem *problem) {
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
    traces_transfer(store, &problem->fits);

    store_group(store, "/contexts");
    store_texts(store, "/contexts/names", NULL, &space->n_contexts, &space->context_names);
    store_require(store, space->n_contexts > 0, "/contexts/names");
    transfer_cases(store, problem);
    if (space->n_cases)
        transfer_scenarios(store, problem, "/cases", space_scenarios(space));
    if (!space->n_cases || !store->reading)
        transfer_scenarios(store, problem, "/contexts", space->n_contexts);
}

/* A reader does not rely on what follows from the others, and makes it afresh. */
static void transfer_case_columns(struct store *store, struct sample_table *table) {
    struct case_columns *cases = &table->cases;
    struct store_shape rows = STORE_LIST(table->count);
    store_array(store, "/samples/case", STORE_INT32, cases->index, rows);
    store_array(store, "/samples/trial", STORE_UINT32, cases->trial, rows);
    store_array(store, "/samples/case_objective", STORE_DOUBLE, cases->objective, rows);
    store_array(store, "/samples/case_violation", STORE_DOUBLE, cases->violation, rows);
    if (!store->reading)
        store_array(store, "/samples/worst_sample", STORE_INDEX, cases->worst, rows);
}

void parts_samples(struct store *store, struct sample_table *table, enum archive_detail detail) {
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
    if (table->cases.rule.count)
        transfer_case_columns(store, table);
    if (detail >= ARCHIVE_OUTPUTS)
        store_array(store, "/samples/outputs", STORE_DOUBLE, table->outputs,
                    STORE_MATRIX(table->count, table->n_outputs));
    if (detail >= ARCHIVE_FULL && table->n_trace_terms)
        store_array(store, "/samples/trace_terms", STORE_DOUBLE, table->trace_terms,
                    STORE_MATRIX(table->count, table->n_trace_terms));
    if (detail >= ARCHIVE_FULL)
        store_array(store, "/samples/parameters", STORE_DOUBLE, table->values,
                    STORE_MATRIX(table->count, table->n_values));
}

void parts_messages(struct store *store, struct sample_table *table) {
    store_texts(store, "/samples/messages", NULL, &table->n_messages, &table->messages);
    if (!store->reading)
        return;
    table->messages_capacity = table->n_messages;
    for (size_t row = 0; row < table->count; row++)
        if (store->failed || (size_t)table->message[row] >= table->n_messages)
            table->message[row] = NO_MESSAGE;
}

void parts_seal(struct store *store, const struct archive_problem *problem) {
    uint32_t expected = problem_checksum(problem), seal = expected;
    store_scalar(store, "/checkpoint", "problem", STORE_UINT32, &seal);
    store_require(store, seal == expected, "the description");
}

void parts_optima(struct store *store, struct archive_findings *findings) {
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
    if (store->version < 2)
        return;
    STORE_MEMBERS(store, "/optima/on_rim", STORE_FLAG, all, count, on_rim);
    STORE_MEMBERS(store, "/optima/tolerance", STORE_DOUBLE, all, count, tolerance);
    STORE_MEMBERS(store, "/optima/confirmed", STORE_FLAG, all, count, confirmed);
    if (!store->reading || store_has(store, "/optima/branch"))
        STORE_MEMBERS(store, "/optima/branch", STORE_INT32, all, count, branch);
}

void parts_checks(struct store *store, struct archive_findings *findings) {
    if (store->reading && !store_has(store, "/checks"))
        return;
    store_group(store, "/checks");
    store_count(store, "/checks/sample", &findings->n_checks);
    size_t count = findings->n_checks;
    if (store->reading)
        findings->checks = NEW(struct archive_check, count);
    struct archive_check *all = findings->checks;
    STORE_MEMBERS(store, "/checks/sample", STORE_INDEX, all, count, sample);
    STORE_MEMBERS(store, "/checks/branch", STORE_INT32, all, count, branch);
    STORE_MEMBERS(store, "/checks/objective", STORE_DOUBLE, all, count, objective);
    STORE_MEMBERS(store, "/checks/expected", STORE_DOUBLE, all, count, expected);
    STORE_MEMBERS(store, "/checks/feasible", STORE_FLAG, all, count, feasible);
    STORE_MEMBERS(store, "/checks/coarse", STORE_FLAG, all, count, coarse);
}

void parts_idle(struct store *store, struct archive_findings *findings, const struct space *space) {
    bool *none = NEW(bool, space->n_contexts * space->n_values);
    if (store->version >= 2)
        store_new_array(store, "/contexts/idle", STORE_FLAG,
                        store->reading || findings->idle ? &findings->idle : &none,
                        STORE_MATRIX(space->n_contexts, space->n_values));
    free(none);
}

void parts_outlooks(struct store *store, struct archive_findings *findings, size_t count) {
    if (store->reading ? !store_has(store, "/contexts/settled") : !findings->outlooks)
        return;
    if (store->reading)
        findings->outlooks = NEW(struct archive_outlook, count);
    struct archive_outlook *all = findings->outlooks;
    STORE_MEMBERS(store, "/contexts/last_gain", STORE_INDEX, all, count, last_gain);
    STORE_MEMBERS(store, "/contexts/last_new", STORE_INDEX, all, count, last_new);
    STORE_MEMBERS(store, "/contexts/chance", STORE_DOUBLE, all, count, chance);
    STORE_MEMBERS(store, "/contexts/settled", STORE_FLAG, all, count, settled);
    STORE_MEMBERS(store, "/contexts/settling", STORE_FLAG, all, count, settling);
}

void parts_clusters(struct store *store, struct archive_findings *findings, size_t dim) {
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

void parts_checkpoint(struct store *store, struct archive_checkpoint *checkpoint, bool with_state) {
    store_scalar(store, "/checkpoint", "journal_id", STORE_UINT64, &checkpoint->journal_id);
    store_scalar(store, "/checkpoint", "journal_offset", STORE_UINT64, &checkpoint->journal_offset);
    if (store->reading ? store_has_attribute(store, "/checkpoint", "later_rows")
                       : checkpoint->later_rows > 0)
        store_scalar(store, "/checkpoint", "later_rows", STORE_UINT64, &checkpoint->later_rows);
    transfer_bytes(store, "/checkpoint/waiting", &checkpoint->waiting);
    if (with_state)
        transfer_bytes(store, "/checkpoint/state", &checkpoint->state);
}
