/* Test functions with known optima: the source report's and the CEC 2013 niching suite.
 * All are to be maximised. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

#define FUNCTION_MAX_DIM 20

struct composition;

struct function {
    const char *name;
    size_t dim;
    double lower[FUNCTION_MAX_DIM], upper[FUNCTION_MAX_DIM];
    double best;     /* the highest value */
    size_t n_optima; /* how many points reach it */
    double radius;   /* points closer than this belong to one optimum */
    size_t budget;   /* the evaluations that a benchmark allows */
    double (*formula)(size_t dim, const double *x);
    struct composition *composition; /* in place of a formula */
};

/* "camel", "himmelblau", "four-peaks", "nine-peaks", "report-8d", then "cec1" to "cec20".
 * NULL past the last. */
const char *function_name(size_t index);

/* cec11 to cec20 read the suite's .dat files from `data_folder`; for the others it may be NULL. */
bool function_open(struct function *function, const char *name, const char *data_folder,
                   struct error *error);
void function_close(struct function *function);
double function_evaluate(const struct function *function, const double *x);
