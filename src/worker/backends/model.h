/* An opened back end, in whichever process holds it. */
#pragma once

#include "worker/backends/backend.h"
#include "worker/backends/simulator.h"

struct model {
    const struct config *config;
    const struct backend *backend;
    void *state;
};

/* The workplace must outlive the model. */
bool model_open(struct model *model, const struct config *config, const struct workplace *workplace,
                struct error *error);
void model_close(struct model *model);

/* Times one evaluation. Outputs that are not all finite make it invalid, and unless it is ok they
 * are all NaN. The caller sets evaluation->values, ->scenario and ->outputs. */
void model_evaluate(struct model *model, struct evaluation *evaluation, struct simulation *result);

/* As model_evaluate, but only asks the back end whether the model keeps the values. */
void model_try_values(struct model *model, struct evaluation *evaluation,
                      struct simulation *result);

/* Sets the status and message, cut to fit, and makes the outputs NaN. */
void simulation_fail(struct simulation *result, enum sample_status status, const char *message,
                     size_t n_outputs, double *outputs);
