/* What a config asks of an FMU: its times, and the variables to set, feed and watch. */
#pragma once

#include "worker/backends/backend.h"
#include "worker/backends/fmu/description.h"
#include "worker/backends/signal/measure.h"

/* A variable is set and read whole, so the elements in use share a port. */
struct port {
    const struct fmu_variable *variable;
    size_t count;
    double *values;   /* at first its start values */
    const char *text; /* of a string */
    bool fed;         /* an input signal changes it at every step */
};

struct ports {
    size_t count, capacity;
    struct port *items;
};

struct slot {
    size_t port, index;
};

struct feed {
    struct slot slot;
    struct signal signal;
};

struct probe {
    struct slot slot;
    const char *name;
    struct measure measure;
};

struct experiment {
    char *path, *library;
    struct fmu_description description;
    double start, stop, step, tolerance;
    size_t n_steps;

    struct ports written, read;
    struct slot *parameters; /* in `written`, one for each value */
    size_t n_feeds;
    struct feed *feeds; /* likewise */
    double *feed_times; /* which they share */
    size_t n_probes;
    struct probe *probes; /* in `read`, one for each output */
};

/* The steps of struct backend, whose settings are an experiment. */
bool experiment_read(void *settings, struct config_node *table, struct config *config,
                     struct error *error);
void experiment_describe(const void *settings, const char *name, struct parameter *defaults);
bool experiment_bind(void *settings, struct config_node *table, struct config *config,
                     struct error *error);
void experiment_release(void *settings);
