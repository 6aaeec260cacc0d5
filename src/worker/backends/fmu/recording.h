/* The signals of one run, from which its outputs are measured. */
#pragma once

#include "worker/backends/fmu/experiment.h"
#include "worker/backends/fmu/instance.h"

struct recording {
    const struct experiment *experiment;
    bool whole; /* else only the final values are wanted */
    size_t rows, capacity;
    double *times;
    double **columns; /* one for each probe */
};

/* It is whole if asked, or if some output needs more than the final values. */
void recording_init(struct recording *recording, const struct experiment *experiment, bool whole);
void recording_free(struct recording *recording);

/* Adds the model's present values as a row. */
bool recording_add(struct recording *recording, struct instance *instance, double time,
                   struct error *error);
struct signal recording_signal(const struct recording *recording, size_t probe);
/* As CSV, in which each signal has one column, however often it is used. */
bool recording_save(const struct recording *recording, const char *path, struct error *error);
