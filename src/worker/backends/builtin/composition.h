/* The composition functions CF1 to CF4 of Li, Engelbrecht and Epitropakis, "Benchmark functions
 * for CEC'2013 special session and competition on niching methods", RMIT, 2013. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

struct composition;

/* Reads the centres and matrices from the suite's folder. NULL on error; release with free(). */
struct composition *composition_load(size_t number, size_t dim, const char *folder,
                                     struct error *error);
double composition_evaluate(const struct composition *composition, const double *x);
