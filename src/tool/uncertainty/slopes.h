/* The Jacobian J of the residuals at an optimum, and its error E, from scattered samples.
 *
 * It is given by its generalised singular vectors: directions v_k whose images J v_k are
 * orthogonal, each scaled so that |E v_k| is expected to be 1. The gain |J v_k| is then a ratio of
 * signal to error, and (J'J)^-1 = sum of v_k v_k' / gain_k^2. */
#pragma once

#include "tool/uncertainty/neighbours.h"

/* A gain below the first may be all error, and one above the second surely is not. */
static const double least_gain = 3, sure_gain = 30;

struct slopes {
    size_t dim;
    double *directions; /* dim x dim, one a row */
    double *steepness;  /* the length of each column of J */
    double *gains;      /* descending */
    double *images;     /* dim x n_residuals: each J v_k at a length of 1, or 0 if it has none */
    double *pulls;      /* the component of the optimum's residuals along each image */
};

/* False if the samples are too few to judge the error. Free the slopes either way. */
bool slopes_estimate(struct slopes *slopes, const struct neighbours *neighbours);
void slopes_free(struct slopes *slopes);
