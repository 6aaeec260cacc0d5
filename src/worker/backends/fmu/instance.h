/* One instance of an FMU's model: its life and its variables, alike in FMI 2.0 and 3.0. */
#pragma once

#include "worker/backends/fmu/fmi.h"
#include "worker/backends/fmu/library.h"

/* A loaded FMU, which holds at most one model at a time. */
struct instance {
    const struct fmu_description *description;
    struct fmu_library library;
    char *resources;
    void *model;
    bool fatal;     /* the library may not be called again */
    double *buffer; /* room for values of any type */
    size_t capacity;
};

/* See fmu_library_load. Call instance_unload even on failure. */
bool instance_load(struct instance *instance, const struct fmu_description *description,
                   enum fmu_interface interface, const char *folder, const char *library,
                   struct error *error);
void instance_unload(struct instance *instance);

struct instance_setup {
    double start, stop;
    double tolerance; /* may be NaN */
};

/* In this order. Whether or not one fails, instance_destroy comes last. Parameters are set after
 * the first, which in FMI 2 also sets up the experiment: some FMUs load their defaults there. */
bool instance_create(struct instance *instance, struct instance_setup setup, struct error *error);
bool instance_enter_initialization(struct instance *instance, struct instance_setup setup,
                                   struct error *error);
bool instance_exit_initialization(struct instance *instance, struct error *error);
bool instance_terminate(struct instance *instance, struct error *error);
void instance_destroy(struct instance *instance);
/* Whether this process may create another model after this one. */
bool instance_is_reusable(const struct instance *instance);

/* All `count` elements of a variable. Values to set must suit its type. */
bool instance_get(struct instance *instance, const struct fmu_variable *variable, size_t count,
                  double *values, struct error *error);
bool instance_set(struct instance *instance, const struct fmu_variable *variable, size_t count,
                  const double *values, struct error *error);
bool instance_set_text(struct instance *instance, const struct fmu_variable *variable,
                       const char *text, struct error *error);

/* For the calls of each interface. The first judges what a call returned, and the second makes a
 * call that takes only the model. */
bool instance_check(struct instance *instance, enum fmi_call call, enum fmi_status status,
                    struct error *error);
bool instance_call(struct instance *instance, enum fmi_call call, struct error *error);
