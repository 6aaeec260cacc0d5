/* muparser with its optimiser off, which only its C++ interface allows. The optimiser would turn
 * (n - 18) / 10 into n * 0.1 - 1.8, which rounds differently. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

struct evaluator;

/* The expression knows the functions of functions.h, and variables[i] as "v<i>". The variables
 * must outlive it. Returns NULL with a usage error. */
struct evaluator *evaluator_create(const char *expression, size_t n_variables, double *variables,
                                   struct error *error);
void evaluator_free(struct evaluator *evaluator);
double evaluator_run(const struct evaluator *evaluator);
