/* The directions that the data leave open. */
#pragma once

#include "tool/uncertainty/local_fit.h"

struct null_space {
    size_t count, dim;
    double *rows;   /* count x dim, in reduced row echelon form */
    double *errors; /* of each row, as a multiple of local_fit_spread */
    size_t *pivots;
};

struct null_space null_space_of(const struct local_fit *fit);
void null_space_free(struct null_space *null);
/* How much gradient'x changes along a row; 0 if that is within the slopes' error. */
double null_space_change(const struct null_space *null, const struct local_fit *fit, size_t row,
                         const double *gradient);
/* Whether it changes along any, and so is not determined. */
bool null_space_moves(const struct null_space *null, const struct local_fit *fit,
                      const double *gradient);
