/* One run of the audit: a search to the end of its budget, and the verdict on its list. */
#pragma once

#include "verdict.h"

#include "driver/arguments.h"

struct tally {
    size_t runs, evaluations, listed, converged;
    size_t faults[FAULT_COUNT];
    double search_seconds;
};

/* Prints a line if the list has a fault whose bit is set in `shown`. */
struct tally audit_run(const struct posed *posed, double best, const struct arguments *arguments,
                       uint64_t seed, size_t in_flight, unsigned shown);
