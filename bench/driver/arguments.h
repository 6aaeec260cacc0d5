/* The command line of a benchmark program: options of the form --KEY [VALUE], and patterns. */
#pragma once

#include "common/base/error.h"
#include "common/search_options.h"

#include <stdio.h>

/* Set the defaults before reading. */
struct arguments {
    struct search_options search;
    size_t first_seed, last_seed, in_flight;
    double share;
    FILE *dump; /* optional */
    bool list;

    size_t n_patterns;
    const char **patterns;
};

struct program {
    const char *name, *usage;
    /* Optional. These take the program's own options; false if one is unknown or its value bad. */
    bool (*read_flag)(const char *key, void *context);
    bool (*read_option)(const char *key, char *value, void *context);
    bool (*run)(const struct arguments *arguments, void *context, struct error *error);
};

/* Default search options, seed 1, 1 in flight and the whole budget. */
struct arguments arguments_default(void);
/* Reads the command line, runs the program and reports any error. Returns the exit code. */
int program_main(const struct program *program, struct arguments *arguments, void *context,
                 char **argv);

/* Whether a pattern matches the name, or none was given. */
bool arguments_choose(const struct arguments *arguments, const char *name);
/* The chosen share of a budget. */
size_t arguments_budget(const struct arguments *arguments, size_t whole);

bool read_real(const char *text, double min, double max, double *value);
bool read_count(const char *text, double min, double max, size_t *count);
