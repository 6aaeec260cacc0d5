/* The table of every simulation of a run, held by column. Rows are only ever added. */
#pragma once

#include "common/sample.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_MESSAGE (-1)
#define NO_WORKER (-1)

/* One row. It borrows what it points to. */
struct sample {
    const double *values;  /* see space.h */
    const double *outputs; /* NaN unless the simulator gave them */
    const char *message;   /* why it failed; "" if it did not */
    double objective;      /* with the user's sign; NaN unless ok */
    double violation;      /* the sum of the constraints' positive excesses; NaN unless ok */
    double started;        /* Unix time; NaN if imported without one */
    double seconds;
    int32_t context, cluster, worker;
    uint8_t status; /* enum sample_status */
    uint8_t stage;  /* enum stage */
};

struct sample_table {
    size_t n_values, n_outputs;
    size_t count, capacity;
    double *values;  /* count x n_values */
    double *outputs; /* count x n_outputs */
    double *objective, *violation, *started, *seconds;
    int32_t *context, *cluster, *worker;
    int32_t *message; /* an index into `messages`, or NO_MESSAGE */
    uint8_t *status, *stage;
    uint8_t *feasible;  /* 1 if ok and the violation is 0 */
    uint32_t *checksum; /* of the row, by which damage is found */

    size_t n_messages, messages_capacity;
    char **messages; /* a message that recurs is usually, but not always, stored once */
};

void samples_init(struct sample_table *table, size_t n_values, size_t n_outputs);
void samples_free(struct sample_table *table);
/* Makes room for this many rows in all. Columns move only when the table has to grow. */
void samples_reserve(struct sample_table *table, size_t count);
/* Copies the sample and returns its row. */
size_t samples_add(struct sample_table *table, const struct sample *sample);
/* Valid until the table grows. */
struct sample samples_at(const struct sample_table *table, size_t row);
void samples_set_score(struct sample_table *table, size_t row, enum sample_status status,
                       double objective, double violation);
/* Whether the row's status, stage and context are ones that exist. */
static inline bool samples_in_range(const struct sample_table *table, size_t row,
                                    size_t n_contexts) {
    return table->status[row] < SAMPLE_STATUS_COUNT && table->stage[row] < STAGE_COUNT &&
           (size_t)table->context[row] < n_contexts;
}
/* Whether the row is ok, and beats another that is ok or SIZE_MAX: by violation, then objective. */
bool samples_is_better(const struct sample_table *table, size_t row, size_t other, bool maximize);
/* Whether the row still matches its checksum. */
bool samples_intact(const struct sample_table *table, size_t row);

/* As the archive's enums spell them: "ok", "explore", "active". Each ends with NULL. */
extern const char *const sample_status_names[];
extern const char *const stage_names[];
extern const char *const cluster_state_names[];
