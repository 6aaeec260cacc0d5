/* A config's problem, searched in this process with one proposal in flight. */
#pragma once

#include "master/search/search.h"
#include "worker/backends/simulator.h"

struct task {
    struct config *config;
    struct simulator *simulator;
    struct objective_shape shape;
    double *values, *outputs; /* of the last evaluation */
    struct score score;       /* likewise */
    /* The last run. */
    struct search *search;
    size_t evaluations;
    double *points; /* by row */
};

/* The overrides are as for --set, parted by "; ". Ends the program if the config is bad. */
void task_open(struct task *task, const char *path, const char *overrides);
void task_close(struct task *task);
/* NaN if the simulation fails. */
double task_reward(struct task *task, const double *point);
void task_run(struct task *task, uint64_t seed);

static inline const double *task_point(const struct task *task, size_t row) {
    return task->points + row * task->config->space.dim;
}
