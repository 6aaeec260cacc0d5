/* Runs one search on one problem, in this process, and prints a row of scores. */
#pragma once

#include "driver/arguments.h"

#include <stdint.h>

struct run_settings {
    struct arguments common;
    size_t budget; /* 0: a share of the problem's own */
    bool stop;     /* as soon as every optimum is hit */
    const char *cec_data;
};

void run_print_header(void);
bool run_problem(const struct run_settings *settings, const char *name, uint64_t seed,
                 struct error *error);
