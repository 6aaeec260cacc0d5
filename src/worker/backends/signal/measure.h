/* One number that sums up a signal. Each is exact for a signal that is linear between samples. */
#pragma once

#include "common/config/config.h"
#include "worker/backends/signal/projection.h"
#include "worker/backends/signal/trace.h"

#include <stdio.h>

enum measure_kind {
    MEASURE_FINAL,
    MEASURE_VALUE,
    MEASURE_MIN,
    MEASURE_MAX,
    MEASURE_PEAK,
    MEASURE_MEAN,
    MEASURE_RMS,
    MEASURE_INTEGRAL,
    MEASURE_PEAK_RATE,
    MEASURE_OVERSHOOT,
    MEASURE_RISE_TIME,
    MEASURE_SETTLING_TIME,
    MEASURE_ERROR, /* from here on they compare with a measured trace, in the order of fit_kind */
    MEASURE_LOG_ERROR,
    MEASURE_NSE,
    MEASURE_KGE,
    MEASURE_COUNT,
};

/* As in a config; ends with NULL. */
extern const char *const measure_names[MEASURE_COUNT + 1];

struct measure {
    enum measure_kind kind;
    double from, to;       /* the window; NaN for the signal's own ends */
    double at;             /* for MEASURE_VALUE */
    double target;         /* where a step response heads; NaN for its final value */
    double band;           /* for settling, as a share of the step */
    double otherwise;      /* the time of a response that never rises or settles; NaN to fail */
    struct trace measured; /* from MEASURE_ERROR on, like the next three */
    struct projection projection; /* of the measured samples that the window can hold */
    size_t first_sample;          /* of those */
    size_t first_term;            /* its place among the trace terms */
    struct time_base window_base; /* dated if from, to or at are dates */
    enum date_order date_order;
};

static inline enum fit_kind measure_fit_kind(const struct measure *measure) {
    return (enum fit_kind)(measure->kind - MEASURE_ERROR);
}

/* The final value, with every setting at its default. */
struct measure measure_default(void);

/* Reads a measure's keys from an output's table, which may be NULL. `signal` is the column to look
 * for in a measured trace, or NULL. Release with measure_free, after a failure too. */
bool measure_read(struct measure *measure, struct config_node *table, const char *signal,
                  struct config *config, struct error *error);
void measure_free(struct measure *measure);
/* Reads a column's heading or number. */
bool column_choice_read(struct config_node *table, const char *key, struct column_choice *column,
                        struct error *error);

/* Fills in what the measure asks of the signal that is selected from a file. */
void measure_select(const struct measure *measure, struct selection *selection);

/* Time is in seconds. A NaN in the window gives NaN. Fails where the measure is not defined. Also
 * fills in its part of the trace terms, unless they are NULL. */
bool measure_take(const struct measure *measure, const struct signal *signal, double *result,
                  double *trace_terms, struct error *error);
/* The same for a signal that may have dates. Also explains it to the stream, if there is one. */
bool measure_take_trace(const struct measure *measure, const struct trace *trace, double *result,
                        double *trace_terms, FILE *stream, struct error *error);
/* "peak of speed from 0.1 to 0.5", for a trace. */
void measure_explain(const struct measure *measure, const char *name, const struct signal *signal,
                     FILE *stream);
