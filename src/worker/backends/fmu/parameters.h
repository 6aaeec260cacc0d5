/* Hands a point to the model, and checks that the model has kept it. */
#pragma once

#include "worker/backends/fmu/experiment.h"
#include "worker/backends/fmu/instance.h"

/* Puts the point's values into the experiment's ports. */
void parameters_take(const struct experiment *experiment, const struct space *space,
                     const double *values);

/* The standard wants parameters set before initialization, and inputs from then on. */
bool parameters_set(const struct experiment *experiment, struct instance *instance,
                    struct error *error);

/* From the least telling to the most. */
enum read_back {
    READ_BACK_SAME,
    READ_BACK_REFUSED, /* the FMU does not tell */
    READ_BACK_CHANGED, /* a parameter holds some other value */
    READ_BACK_DEFAULT, /* a variable is still at its default */
};

/* Call after initialization. Unless all are the same, the error describes the worst finding.
 * Text is not read. `trace` may be NULL. */
enum read_back parameters_read_back(const struct experiment *experiment, const struct space *space,
                                    struct instance *instance, FILE *trace, struct error *error);
