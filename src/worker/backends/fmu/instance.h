/* The calls of FMI 2.0 and 3.0 co-simulation, behind one set of functions. */
#pragma once

#include "worker/backends/fmu/description.h"

/* An FMU's loaded library, with at most one instance of the model at a time. */
struct instance;

/* `library` is a path within `folder`, where the FMU is unpacked. Returns NULL on error. */
struct instance *instance_load(const struct fmu_description *description, const char *folder,
                               const char *library, struct error *error);
void instance_unload(struct instance *instance);

/* In this order. Whether or not one fails, instance_destroy comes last. */
bool instance_create(struct instance *instance, struct error *error);
/* `tolerance` may be NaN. */
bool instance_enter_initialization(struct instance *instance, double start, double stop,
                                   double tolerance, struct error *error);
bool instance_exit_initialization(struct instance *instance, struct error *error);
/* If the model ends the simulation, sets *ended_at to the time that it reached. */
bool instance_step(struct instance *instance, double time, double size, double *ended_at,
                   struct error *error);
bool instance_terminate(struct instance *instance, struct error *error);
/* False if the library cannot be used again in this process. */
bool instance_destroy(struct instance *instance);

/* All `count` elements of a variable. Values to set must suit its type. */
bool instance_get(struct instance *instance, const struct fmu_variable *variable, size_t count,
                  double *values, struct error *error);
bool instance_set(struct instance *instance, const struct fmu_variable *variable, size_t count,
                  const double *values, struct error *error);
bool instance_set_text(struct instance *instance, const struct fmu_variable *variable,
                       const char *text, struct error *error);
