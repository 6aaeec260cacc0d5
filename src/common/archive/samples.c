#include "common/archive/samples.h"

#include "common/archive/trials.h"
#include "common/base/memory.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

enum { RECENT_MESSAGES = 64 };

const char *const sample_status_names[] = {"ok", "failed", "crashed", "timeout", "invalid", NULL};
const char *const stage_names[] = {"start",  "imported", "explore",    "policy", "model", "probe",
                                   "repeat", "hop",      "population", "follow", "check", NULL};
const char *const cluster_state_names[] = {"active", "paused", "converged", "merged", NULL};
const char *const over_cases_names[] = {"mean", "worst", "sum", NULL};

_Static_assert(LENGTH(sample_status_names) == SAMPLE_STATUS_COUNT + 1, "a status has no name");
_Static_assert(LENGTH(stage_names) == STAGE_COUNT + 1, "a stage has no name");
_Static_assert(LENGTH(cluster_state_names) == CLUSTER_STATE_COUNT + 1, "a state has no name");

void samples_init(struct sample_table *table, size_t n_values, size_t n_outputs) {
    *table = (struct sample_table){.n_values = n_values, .n_outputs = n_outputs};
    samples_reserve(table, 1);
}

void samples_free(struct sample_table *table) {
    const struct case_columns *cases = &table->cases;
    void *columns[] = {table->values,    table->outputs,    table->objective, table->violation,
                       table->started,   table->seconds,    table->context,   table->cluster,
                       table->worker,    table->message,    table->status,    table->stage,
                       table->feasible,  table->checksum,   cases->index,     cases->trial,
                       cases->objective, cases->violation,  cases->worst,     cases->earlier,
                       cases->latest,    table->trace_terms};
    for (size_t i = 0; i < LENGTH(columns); i++)
        free(columns[i]);
    for (size_t i = 0; i < table->n_messages; i++)
        free(table->messages[i]);
    free(table->messages);
    *table = (struct sample_table){0};
}

#define GROW(column, width) ((column) = memory_resize(column, rows * (width), sizeof *(column)))

void samples_fit_case_columns(struct sample_table *table) {
    size_t rows = table->capacity;
    GROW(table->cases.index, 1);
    GROW(table->cases.trial, 1);
    GROW(table->cases.objective, 1);
    GROW(table->cases.violation, 1);
    GROW(table->cases.worst, 1);
    GROW(table->cases.earlier, 1);
}

void samples_reserve(struct sample_table *table, size_t count) {
    if (count <= table->capacity)
        return;
    size_t rows = count > 2 * table->capacity ? count : 2 * table->capacity;
    GROW(table->values, table->n_values);
    GROW(table->outputs, table->n_outputs);
    GROW(table->trace_terms, table->n_trace_terms);
    GROW(table->objective, 1);
    GROW(table->violation, 1);
    GROW(table->started, 1);
    GROW(table->seconds, 1);
    GROW(table->context, 1);
    GROW(table->cluster, 1);
    GROW(table->worker, 1);
    GROW(table->message, 1);
    GROW(table->status, 1);
    GROW(table->stage, 1);
    GROW(table->feasible, 1);
    GROW(table->checksum, 1);
    table->capacity = rows;
    if (table->cases.rule.count)
        samples_fit_case_columns(table);
}

void samples_keep_trace_terms(struct sample_table *table, size_t count) {
    free(table->trace_terms);
    table->n_trace_terms = count;
    table->trace_terms = NEW(double, table->capacity *count);
}

void trace_terms_copy(double *room, size_t count, struct trace_terms terms) {
    for (size_t i = 0; i < count; i++)
        room[i] = terms.count == count ? terms.values[i] : NAN;
}

bool samples_have_trace_terms(const struct sample_table *table, size_t count) {
    bool all = table->n_trace_terms == count;
    for (size_t row = 0; all && count && row < table->count; row++)
        all = isnan(table->outputs[row * table->n_outputs]) ||
              !isnan(table->trace_terms[row * count]);
    return all;
}

#define CLONE(column, count) ((column) = memory_clone(column, count, sizeof *(column)))

/* A trial's last case changes these columns in its earlier rows. */
struct sample_table samples_snapshot(const struct sample_table *table) {
    struct sample_table view = *table;
    CLONE(view.messages, view.n_messages);
    if (view.cases.rule.count) {
        CLONE(view.objective, view.count);
        CLONE(view.violation, view.count);
        CLONE(view.feasible, view.count);
        CLONE(view.cases.worst, view.count);
        CLONE(view.cases.latest, view.cases.n_trials);
    }
    return view;
}

void samples_snapshot_free(struct sample_table *snapshot) {
    void *copies[] = {snapshot->objective, snapshot->violation, snapshot->feasible,
                      snapshot->cases.worst, snapshot->cases.latest};
    for (size_t i = 0; snapshot->cases.rule.count && i < LENGTH(copies); i++)
        free(copies[i]);
    free(snapshot->messages);
}

bool samples_fits(const struct sample_table *table, const struct sample *sample) {
    size_t count = table->cases.rule.count;
    return count ? (size_t)sample->case_index < count && sample->trial > 0 &&
                       sample->trial < SAMPLES_MAX_TRIALS
                 : sample->case_index == 0 && sample->trial == 0;
}

static int32_t store_message(struct sample_table *table, const char *message) {
    if (!message || !*message)
        return NO_MESSAGE;
    for (size_t back = 1; back <= RECENT_MESSAGES && back <= table->n_messages; back++)
        if (strcmp(table->messages[table->n_messages - back], message) == 0)
            return (int32_t)(table->n_messages - back);
    RESERVE(table->messages, table->messages_capacity, table->n_messages + 1);
    table->messages[table->n_messages] = memory_printf("%s", message);
    return (int32_t)table->n_messages++;
}

/* It leaves out what follows from a trial's other rows. */
static uint32_t row_checksum(const struct sample_table *table, size_t row) {
    struct sample sample = samples_at(table, row);
    struct {
        double reals[4];
        int32_t indices[3];
        uint8_t kinds[4];
    } rest = {
        {sample.objective, sample.violation, table->started[row], table->seconds[row]},
        {table->context[row], table->cluster[row], table->worker[row]},
        {table->status[row], table->stage[row], table->cases.rule.count ? 0 : table->feasible[row],
         0},
    };
    uLong sum = crc32_z(0, (const Bytef *)(table->values + row * table->n_values),
                        table->n_values * sizeof(double));
    sum = crc32_z(sum, (const Bytef *)(table->outputs + row * table->n_outputs),
                  table->n_outputs * sizeof(double));
    if (sample.traces.count)
        sum =
            crc32_z(sum, (const Bytef *)sample.traces.values, sample.traces.count * sizeof(double));
    uint32_t place[] = {(uint32_t)sample.case_index, sample.trial};
    if (table->cases.rule.count)
        sum = crc32_z(sum, (const Bytef *)place, sizeof place);
    return (uint32_t)crc32_z(sum, (const Bytef *)&rest, sizeof rest);
}

bool samples_intact(const struct sample_table *table, size_t row) {
    return table->checksum[row] == row_checksum(table, row);
}

void samples_set_score(struct sample_table *table, size_t row, enum sample_status status,
                       double objective, double violation) {
    table->status[row] = (uint8_t)status;
    if (status == SAMPLE_OK)
        table->message[row] = NO_MESSAGE;
    else if (status == SAMPLE_INVALID && table->message[row] == NO_MESSAGE)
        table->message[row] = store_message(table, "the objective or a constraint is not finite");
    if (table->cases.rule.count) {
        table->cases.objective[row] = objective;
        table->cases.violation[row] = violation;
        trials_combine(table, row);
    } else {
        table->objective[row] = objective;
        table->violation[row] = violation;
        table->feasible[row] = status == SAMPLE_OK && violation == 0;
    }
    table->checksum[row] = row_checksum(table, row);
}

size_t samples_add(struct sample_table *table, const struct sample *sample) {
    samples_reserve(table, table->count + 1);
    size_t row = table->count++;
    memcpy(table->values + row * table->n_values, sample->values, table->n_values * sizeof(double));
    if (table->n_outputs > 0)
        memcpy(table->outputs + row * table->n_outputs, sample->outputs,
               table->n_outputs * sizeof(double));
    trace_terms_copy(table->trace_terms + row * table->n_trace_terms, table->n_trace_terms,
                     sample->traces);
    table->started[row] = sample->started;
    table->seconds[row] = sample->seconds;
    table->context[row] = sample->context;
    table->cluster[row] = sample->cluster;
    table->worker[row] = sample->worker;
    table->message[row] = store_message(table, sample->message);
    table->stage[row] = sample->stage;
    if (table->cases.rule.count) {
        table->cases.index[row] = sample->case_index;
        table->cases.trial[row] = sample->trial;
        trials_join(table, row);
    }
    samples_set_score(table, row, sample->status, sample->objective, sample->violation);
    return row;
}

struct sample samples_at(const struct sample_table *table, size_t row) {
    const struct case_columns *cases = table->cases.rule.count ? &table->cases : NULL;
    size_t message = (size_t)table->message[row];
    return (struct sample){
        .values = table->values + row * table->n_values,
        .outputs = table->outputs + row * table->n_outputs,
        .traces = {table->trace_terms + row * table->n_trace_terms, table->n_trace_terms},
        .message = message < table->n_messages ? table->messages[message] : "",
        .objective = cases ? cases->objective[row] : table->objective[row],
        .violation = cases ? cases->violation[row] : table->violation[row],
        .started = table->started[row],
        .seconds = table->seconds[row],
        .context = table->context[row],
        .cluster = table->cluster[row],
        .worker = table->worker[row],
        .status = table->status[row],
        .stage = table->stage[row],
        .case_index = cases ? cases->index[row] : 0,
        .trial = cases ? cases->trial[row] : 0,
    };
}

bool samples_is_better(const struct sample_table *table, size_t row, size_t other, bool maximize) {
    if (table->status[row] != SAMPLE_OK || trials_worst(table, row) != row ||
        isnan(table->objective[row]) || table->stage[row] == STAGE_CHECK)
        return false;
    if (other == SIZE_MAX)
        return true;
    if (table->violation[row] != table->violation[other])
        return table->violation[row] < table->violation[other];
    return maximize ? table->objective[row] > table->objective[other]
                    : table->objective[row] < table->objective[other];
}

int samples_compare(const struct sample_table *table, const struct sample *first,
                    const struct sample *second) {
    int order = memcmp(first->values, second->values, table->n_values * sizeof(double));
    if (order == 0)
        order = memcmp(first->outputs, second->outputs, table->n_outputs * sizeof(double));
    order = order ? order : first->case_index - second->case_index;
    return order ? order : first->context - second->context;
}
