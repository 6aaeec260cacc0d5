/* The argument list of the `command` key. */
#pragma once

#include "worker/backends/command/inputs.h"
#include "worker/backends/command/results.h"

#include <sys/types.h>

struct program {
    struct config_node *node;
    size_t count;
    char **words; /* with the paths of the program and of scripts made absolute */
    struct template **templates;
};

/* A run has a folder of its own, but paths in a config start at the config's folder. So the
 * program and scripts get absolute paths, and other files that an argument names become inputs.
 * Call program_free even if this fails. */
bool program_read(struct program *program, struct config_node *table, struct inputs *inputs,
                  const struct results *results, struct config *config, struct error *error);
bool program_bind(struct program *program, const struct space *space, struct error *error);
void program_free(struct program *program);

/* Starts it in the current folder, with these descriptors as its standard input and output, or -1
 * to pass on this process's. Returns its pid, or 0. */
pid_t program_start(const struct program *program, const double *values, int input, int output,
                    FILE *trace, struct error *error);
