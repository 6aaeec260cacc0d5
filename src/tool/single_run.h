/* What `check` and `eval` share: simulating one point of a config and showing the result. */
#pragma once

#include "common/config/config.h"
#include "tool/command.h"

#define OPTION_SET                                                                                 \
    { "set", "KEY=VALUE", "override a config key, as in run.seed=3", true }
#define OPTION_CONTEXT                                                                             \
    { "context", "NAME", "the context to simulate", false }
#define OPTION_CASE                                                                                \
    { "case", "NAME", "simulate only this case", false }
#define OPTION_KEEP                                                                                \
    { "keep", "FOLDER", "keep the simulation's files in this new folder", false }

struct single_run {
    struct config *config;
    size_t context;   /* the first unless --context names another */
    size_t only_case; /* SIZE_MAX unless --case names one */
    bool *given;      /* by value: the user has set it for every case */
    double *values; /* the start point, with the middle of a range where there is none; in the first
                       case */
    const char *keep_folder;
};

/* Loads the first operand and takes the four options above. Close it even on failure. */
bool single_run_open(struct single_run *run, const struct arguments *arguments,
                     struct error *error);
/* Prints the values, outputs, targets, constraints and objective. With `trace`, also what the
 * simulator was given and where each output came from. A failed simulation is an error, and with
 * `trace` so is a simulator that reads back other values than it was given. Several cases get a
 * line each, and only the first is traced. */
bool single_run_show(const struct single_run *run, bool trace, struct error *error);
void single_run_close(struct single_run *run);
