/* A Gaussian process around one point, whose kernel is a Taylor series: a flat prior on the slope,
 * a quadratic term, and higher terms that grow with distance. Its posterior gives a gradient with
 * its covariance and a Hessian from any set of samples, however few or badly placed, and it trusts
 * far samples less. Coordinates are whitened, so the Hessian's prior mean is a multiple of I. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct taylor_gp {
    size_t dim, count, capacity;
    bool noisy; /* set by the caller */
    /* The caller fills these after taylor_gp_resize, one row a sample. */
    double *offsets; /* from the centre, whitened */
    double *squares; /* the squared offsets along the parameters' own axes, on the same scale */
    double *gram, *squares_gram, *factor, *spare, *lengths2, *scratch;
    double bend; /* the squared ratio of one unit to the length over which the Hessian changes */
    double log_determinant, spare_log_determinant, spare_bend;
};

void taylor_gp_resize(struct taylor_gp *gp, size_t dim, size_t count);
void taylor_gp_free(struct taylor_gp *gp);
/* Takes in the samples' places. */
void taylor_gp_place(struct taylor_gp *gp);
/* Factors the kernel, keeping the previous factor as a spare. `noise` is a variance in units of
 * the signal's. */
bool taylor_gp_factor(struct taylor_gp *gp, double bend, double noise);
/* Goes back to the spare factor. */
void taylor_gp_revert(struct taylor_gp *gp);

/* Values are differences from the centre's, `count` for each output. */

/* Returns the sum of y' K^-1 y over the outputs. */
double taylor_gp_misfit(struct taylor_gp *gp, size_t n_outputs, const double *values);
/* The samples beyond those that the flat priors use up. */
double taylor_gp_freedom(const struct taylor_gp *gp);
/* Replaces each output's values by its weights K^-1 y, and gives its gradient. */
void taylor_gp_solve(const struct taylor_gp *gp, size_t n_outputs, double *values,
                     double *gradients);
/* `axes` maps whitened coordinates to the offsets that `squares` holds the squares of. */
void taylor_gp_hessian(struct taylor_gp *gp, const double *weights, const double *axes,
                       double *hessian);
/* In units of the signal's variance. */
void taylor_gp_gradient_covariance(struct taylor_gp *gp, double *covariance);
