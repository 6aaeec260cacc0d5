/* Runs one search on one problem, in this process, and prints a row of scores. */
#pragma once

#include "common/base/error.h"
#include "common/search_options.h"

#include <stdint.h>
#include <stdio.h>

struct run_settings {
    struct search_options search;
    size_t in_flight;
    size_t budget; /* 0: `share` of the problem's own */
    double share;
    bool stop; /* as soon as every optimum is hit */
    const char *cec_data;
    FILE *dump; /* optional: gets every sample, cluster event and listed optimum */
};

void run_print_header(void);
bool run_problem(const struct run_settings *settings, const char *name, uint64_t seed,
                 struct error *error);
