/* The table of every simulation of a run, held by column. Rows are only ever added. */
#pragma once

#include "common/sample.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_MESSAGE (-1)
#define NO_WORKER (-1)
#define NO_SAMPLE SIZE_MAX
#define SAMPLES_MAX_TRIALS (1U << 27)

/* One row, with the score of its own case. It borrows what it points to. */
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
    int32_t case_index;
    struct trace_terms traces;
    uint32_t trial; /* from 1, and the same for the cases of one point; 0 without cases */
};

struct case_rule {
    size_t count; /* 0 without cases */
    enum over_cases over;
    bool maximize;
};

/* What only a run with cases has; see trials.h. */
struct case_columns {
    struct case_rule rule;
    int32_t *index;
    uint32_t *trial;
    double *objective, *violation; /* of the row's own case */
    size_t *worst;                 /* see trials_worst */
    size_t *earlier;               /* the row before it in its trial, or NO_SAMPLE */
    size_t *latest;                /* by trial: its last row, or NO_SAMPLE */
    size_t n_trials, trials_capacity;
};

/* The objective, violation and feasibility are those of the row's whole trial. The first two are
 * NaN until all of its cases have succeeded. */
struct sample_table {
    size_t n_values, n_outputs, n_trace_terms;
    size_t count, capacity;
    double *values;      /* count x n_values */
    double *outputs;     /* count x n_outputs */
    double *trace_terms; /* count x n_trace_terms */
    double *objective, *violation, *started, *seconds;
    int32_t *context, *cluster, *worker;
    int32_t *message; /* an index into `messages`, or NO_MESSAGE */
    uint8_t *status, *stage;
    uint8_t *feasible;  /* 1 if the violation is 0 */
    uint32_t *checksum; /* of the row, by which damage is found */
    struct case_columns cases;

    size_t n_messages, messages_capacity;
    char **messages; /* a message that recurs is usually, but not always, stored once */
};

void samples_init(struct sample_table *table, size_t n_values, size_t n_outputs);
void samples_free(struct sample_table *table);
/* Gives an empty table room for these. */
void samples_keep_trace_terms(struct sample_table *table, size_t count);
/* Fills `count` numbers, with NaN unless there are just so many terms. */
void trace_terms_copy(double *room, size_t count, struct trace_terms terms);
/* Whether it has this many, and so has every row that has outputs. */
bool samples_have_trace_terms(const struct sample_table *table, size_t count);
/* Makes room for this many rows in all. Columns move only when the table has to grow. */
void samples_reserve(struct sample_table *table, size_t count);
/* Gives the case columns the table's capacity. */
void samples_fit_case_columns(struct sample_table *table);
/* A view that stays as it is while rows are added within the capacity, for another thread. */
struct sample_table samples_snapshot(const struct sample_table *table);
void samples_snapshot_free(struct sample_table *snapshot);
/* Whether its case and trial are ones that the table can have. */
bool samples_fits(const struct sample_table *table, const struct sample *sample);
/* Copies a sample that fits, and returns its row. */
size_t samples_add(struct sample_table *table, const struct sample *sample);
/* Valid until the table grows. */
struct sample samples_at(const struct sample_table *table, size_t row);
/* Some order of samples with this table's columns, by their values, outputs, case and context. */
int samples_compare(const struct sample_table *table, const struct sample *first,
                    const struct sample *second);
void samples_set_score(struct sample_table *table, size_t row, enum sample_status status,
                       double objective, double violation);
/* Whether the row's status, stage, context and case are ones that exist. */
static inline bool samples_in_range(const struct sample_table *table, size_t row,
                                    size_t n_contexts) {
    const struct case_columns *cases = &table->cases;
    return table->status[row] < SAMPLE_STATUS_COUNT && table->stage[row] < STAGE_COUNT &&
           (size_t)table->context[row] < n_contexts &&
           (!cases->rule.count ||
            samples_fits(table, &(struct sample){.case_index = cases->index[row],
                                                 .trial = cases->trial[row]}));
}
static inline size_t samples_case(const struct sample_table *table, size_t row) {
    return table->cases.rule.count ? (size_t)table->cases.index[row] : 0;
}
static inline bool samples_same_scenario(const struct sample_table *table, size_t row,
                                         size_t other) {
    return table->context[row] == table->context[other] &&
           samples_case(table, row) == samples_case(table, other);
}
/* Whether the row stands for a trial that is ok, and beats another such or NO_SAMPLE: by violation,
 * then objective. A check between contexts beats none. */
bool samples_is_better(const struct sample_table *table, size_t row, size_t other, bool maximize);
/* Whether the row still matches its checksum. */
bool samples_intact(const struct sample_table *table, size_t row);

/* As the archive's enums spell them: "ok", "explore", "active". Each ends with NULL. */
extern const char *const sample_status_names[];
extern const char *const stage_names[];
extern const char *const cluster_state_names[];
extern const char *const over_cases_names[];
