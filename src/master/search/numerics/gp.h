/* Gaussian process regression (Rasmussen and Williams 2006) with a constant mean and the kernel
 *     signal * (exp(-sum(((x - x') / length)^2) / 2) + noise * [x is x']).
 * The mean is that of the values, and the signal its maximum-likelihood estimate. */
#pragma once

#include "common/base/codec.h"

struct gp {
    size_t dim, capacity, count;
    double *lengths; /* dim; set by gp_tune, or by the caller before gp_train */
    double noise;    /* likewise */
    double mean, signal;
    double *centre;   /* dim; subtracted from points, to keep their distances precise */
    double *scaled;   /* count x dim: (point - centre) / length */
    double *factor;   /* the correlations' lower Cholesky factor, in rows of `capacity` */
    double *whitened; /* factor^-1 (value - mean) */
};

void gp_init(struct gp *gp, size_t dim, size_t capacity);
void gp_free(struct gp *gp);
/* Replaces the data by 1 to `capacity` points, and raises the noise if they need it. */
void gp_train(struct gp *gp, size_t count, const double *points, const double *values);
/* The same, after `steps` gradient steps on the likelihood from lengths that suit the data. Each
 * step costs count^3; about 25 are enough. Without `per_axis` the lengths stay equal. */
void gp_tune(struct gp *gp, size_t count, const double *points, const double *values, int steps,
             bool per_axis);
/* Extends the factor in count^2 steps; the mean stays. False if it is full or the point is
 * indistinguishable from those it has. */
bool gp_add(struct gp *gp, const double *point, double value);
/* Their equations 2.25 and 2.26. The variances are the function's, without the noise. */
void gp_predict(const struct gp *gp, size_t count, const double *points, double *means,
                double *variances);
/* Their equation 2.30. */
double gp_log_likelihood(const struct gp *gp);
/* Loads into a process that gp_init made with the same sizes. */
void gp_transfer(struct gp *gp, struct codec *codec);
