/* One number that sums up a signal. Each is exact for a signal that is linear between samples. */
#pragma once

#include "common/config/config.h"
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
    MEASURE_ERROR,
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
    struct trace measured; /* for MEASURE_ERROR */
    struct time_base window_base; /* dated if from, to or at are dates */
    enum date_order date_order;
};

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

/* Time is in seconds. A NaN in the window gives NaN. Fails where the measure is not defined. */
bool measure_take(const struct measure *measure, const struct signal *signal, double *result,
                  struct error *error);
/* The same for a signal that may have dates. Also explains it to the stream, if there is one. */
bool measure_take_trace(const struct measure *measure, const struct trace *trace, double *result,
                        FILE *stream, struct error *error);
/* "peak of speed from 0.1 to 0.5", for a trace. */
void measure_explain(const struct measure *measure, const char *name, const struct signal *signal,
                     FILE *stream);
