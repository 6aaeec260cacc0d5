#include "common/archive/samples.h"

#include "common/base/memory.h"

#include <string.h>
#include <zlib.h>

enum { RECENT_MESSAGES = 64 };

const char *const sample_status_names[] = {"ok", "failed", "crashed", "timeout", "invalid", NULL};
const char *const stage_names[] = {"start", "imported", "explore", "policy", "model",
                                   "probe", "repeat",   "hop",     NULL};
const char *const cluster_state_names[] = {"active", "paused", "converged", "merged", NULL};

_Static_assert(LENGTH(sample_status_names) == SAMPLE_STATUS_COUNT + 1, "a status has no name");
_Static_assert(LENGTH(stage_names) == STAGE_COUNT + 1, "a stage has no name");
_Static_assert(LENGTH(cluster_state_names) == CLUSTER_STATE_COUNT + 1, "a state has no name");

void samples_init(struct sample_table *table, size_t n_values, size_t n_outputs) {
    *table = (struct sample_table){.n_values = n_values, .n_outputs = n_outputs};
    samples_reserve(table, 1);
}

void samples_free(struct sample_table *table) {
    void *columns[] = {table->values,   table->outputs, table->objective, table->violation,
                       table->started,  table->seconds, table->context,   table->cluster,
                       table->worker,   table->message, table->status,    table->stage,
                       table->feasible, table->checksum};
    for (size_t i = 0; i < LENGTH(columns); i++)
        free(columns[i]);
    for (size_t i = 0; i < table->n_messages; i++)
        free(table->messages[i]);
    free(table->messages);
    *table = (struct sample_table){0};
}

void samples_reserve(struct sample_table *table, size_t count) {
    if (count <= table->capacity)
        return;
    size_t rows = count > 2 * table->capacity ? count : 2 * table->capacity;
#define GROW(column, width) ((column) = memory_resize(column, rows * (width), sizeof *(column)))
    GROW(table->values, table->n_values);
    GROW(table->outputs, table->n_outputs);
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
#undef GROW
    table->capacity = rows;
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

static uint32_t row_checksum(const struct sample_table *table, size_t row) {
    struct {
        double reals[4];
        int32_t indices[3];
        uint8_t kinds[4];
    } rest = {
        {table->objective[row], table->violation[row], table->started[row], table->seconds[row]},
        {table->context[row], table->cluster[row], table->worker[row]},
        {table->status[row], table->stage[row], table->feasible[row], 0},
    };
    uLong sum = crc32_z(0, (const Bytef *)(table->values + row * table->n_values),
                        table->n_values * sizeof(double));
    sum = crc32_z(sum, (const Bytef *)(table->outputs + row * table->n_outputs),
                  table->n_outputs * sizeof(double));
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
    table->objective[row] = objective;
    table->violation[row] = violation;
    table->feasible[row] = status == SAMPLE_OK && violation == 0;
    table->checksum[row] = row_checksum(table, row);
}

size_t samples_add(struct sample_table *table, const struct sample *sample) {
    samples_reserve(table, table->count + 1);
    size_t row = table->count++;
    memcpy(table->values + row * table->n_values, sample->values, table->n_values * sizeof(double));
    if (table->n_outputs > 0)
        memcpy(table->outputs + row * table->n_outputs, sample->outputs,
               table->n_outputs * sizeof(double));
    table->started[row] = sample->started;
    table->seconds[row] = sample->seconds;
    table->context[row] = sample->context;
    table->cluster[row] = sample->cluster;
    table->worker[row] = sample->worker;
    table->message[row] = store_message(table, sample->message);
    table->stage[row] = sample->stage;
    samples_set_score(table, row, sample->status, sample->objective, sample->violation);
    return row;
}

struct sample samples_at(const struct sample_table *table, size_t row) {
    int32_t message = table->message[row];
    return (struct sample){
        .values = table->values + row * table->n_values,
        .outputs = table->outputs + row * table->n_outputs,
        .message = message == NO_MESSAGE ? "" : table->messages[message],
        .objective = table->objective[row],
        .violation = table->violation[row],
        .started = table->started[row],
        .seconds = table->seconds[row],
        .context = table->context[row],
        .cluster = table->cluster[row],
        .worker = table->worker[row],
        .status = table->status[row],
        .stage = table->stage[row],
    };
}

bool samples_is_better(const struct sample_table *table, size_t row, size_t other, bool maximize) {
    if (table->status[row] != SAMPLE_OK)
        return false;
    if (other == SIZE_MAX)
        return true;
    if (table->violation[row] != table->violation[other])
        return table->violation[row] < table->violation[other];
    return maximize ? table->objective[row] > table->objective[other]
                    : table->objective[row] < table->objective[other];
}
