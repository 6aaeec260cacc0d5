/* A Gaussian process around one point, whose kernel is a Taylor series. Its posterior gives a
 * gradient with its covariance and a Hessian from any set of samples, however few or badly placed,
 * and it trusts far samples less. For whitened offsets x and y, with d = x'y and l = |x|^2 |y|^2:
 *
 *     k(x, y) = S d                                       slope, with a flat prior
 *             + d^2 + T l + D sum_a (u_a'x)^2 (u_a'y)^2   Hessian; its trace; its diagonal
 *             + b d (d^2 + c3 l) + b^2 (c4 d^4 + r4 l^2)  third and fourth order
 *
 * The u_a are the parameters' own axes, and b is `bend`. The rest of the series acts as noise of
 * variance c5 b^3 |x|^10. Observations are differences from the centre's, so its noise is added to
 * every entry. The posterior is the usual one (Rasmussen and Williams 2006, section 2.2).
 *
 * Residuals often soar, as exponentials do or near a pole, and no polynomial follows that. So a
 * sample whose cost is h times the centre's has noise of c6 h b |x|^2 times the variance of its
 * curved part. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct taylor_gp {
    size_t dim, count, capacity;
    /* Set by the caller. The last says that the parameters may well act separately. */
    bool noisy, of_residuals, separable;
    double *offsets; /* from the centre, whitened; the caller fills them after taylor_gp_resize */
    double *heights; /* h; the caller fills them too, if it models residuals */
    double *squares; /* the squared offsets along the parameters' own axes, on the same scale */
    double *gram, *squares_gram, *factor, *spare, *lengths2, *scratch;
    double bend;  /* the squared ratio of one unit to the length over which the Hessian changes */
    double noise; /* a variance, in units of the signal's */
    double log_determinant, spare_log_determinant, spare_bend, spare_noise;
};

void taylor_gp_resize(struct taylor_gp *gp, size_t dim, size_t count);
void taylor_gp_free(struct taylor_gp *gp);
/* Takes in the samples' places. `axes` maps whitened coordinates to offsets along the u_a. */
void taylor_gp_place(struct taylor_gp *gp, const double *axes);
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
void taylor_gp_hessian(struct taylor_gp *gp, const double *weights, const double *axes,
                       double *hessian);
/* In units of the signal's variance. */
void taylor_gp_gradient_covariance(struct taylor_gp *gp, double *covariance);
/* What the second order of the posterior mean adds at x, for each output's weights, and the same
 * for its gradient. The higher orders only keep far samples from bending it. */
void taylor_gp_curved_part(struct taylor_gp *gp, const double *x, const double *axes,
                           size_t n_outputs, const double *weights, double *values,
                           double *gradients);
/* The posterior mean at x, as a difference from the centre's observed value. */
double taylor_gp_mean(struct taylor_gp *gp, const double *x, const double *axes,
                      const double *weights);
/* The posterior variance at x, in units of the signal's. */
double taylor_gp_variance(struct taylor_gp *gp, const double *x, const double *axes);
