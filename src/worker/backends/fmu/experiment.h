/* What a config asks of an FMU: its times, and the variables to set, feed and watch. */
#pragma once

#include "worker/backends/backend.h"
#include "worker/backends/fmu/port.h"
#include "worker/backends/signal/measure.h"

/* The most numbers in one run's signals. */
#define FMU_MAX_RECORDED 100000000
/* Times that differ by less than this share of a step differ by rounding only. */
#define FMU_STEP_SLACK 1e-9

/* The port of a value that serves only to choose a file or a time. */
#define NO_PORT SIZE_MAX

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
    enum fmu_interface interface;
    double start, stop, step;
    double tolerance; /* NaN to leave it to the FMU's own solver */
    size_t n_steps;

    struct ports written, read;
    struct slot *parameters; /* in `written`, one for each value */
    size_t n_feeds;
    struct feed *feeds; /* likewise */
    double *feed_times; /* which they share */
    size_t n_probes;
    struct probe *probes; /* in `read`, one for each output */
};

/* The time after so many steps. */
double experiment_time(const struct experiment *experiment, size_t steps);

/* The steps of struct backend, whose settings are an experiment. */
bool experiment_read(void *settings, struct config_node *table, struct config *config,
                     struct error *error);
void experiment_describe(const void *settings, const char *name, struct parameter *defaults);
bool experiment_bind(void *settings, struct config_node *table, struct config *config,
                     struct error *error);
void experiment_release(void *settings);
/* A variant is an experiment that borrows the first one's model. */
bool experiment_read_variant(void *variant, const void *settings, struct config_node *table,
                             struct config *config, struct error *error);
void experiment_release_variant(void *variant);
