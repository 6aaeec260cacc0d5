/* A multivariate normal distribution, and the moments of weighted points. */
#pragma once

#include "common/base/codec.h"
#include "common/base/rng.h"

struct weighted_points {
    size_t count, dim;
    const double *points; /* count x dim */
    const double *weights;
};

/* The scatter is the sum of weight * (x - mean)(x - mean)'. Returns the sum of the weights. */
double weighted_moments(const struct weighted_points *data, double *mean, double *scatter);
/* How many equally weighted points the data are worth: (sum w)^2 / sum w^2. */
double weighted_size(const struct weighted_points *data);
double matrix_mean_diagonal(size_t dim, const double *matrix);

struct gaussian {
    size_t dim;
    double *mean, *covariance;
    double *factor; /* the covariance's lower Cholesky factor */
    double log_determinant;
};

void gaussian_init(struct gaussian *gaussian, size_t dim);
void gaussian_free(struct gaussian *gaussian);
/* Call it after changing the covariance. It lifts the diagonal of one that is singular. */
void gaussian_factorize(struct gaussian *gaussian);
void gaussian_draw(const struct gaussian *gaussian, struct rng *rng, double *point);
/* Squared Mahalanobis distances from the mean. */
void gaussian_distances2(const struct gaussian *gaussian, size_t count, const double *points,
                         double *distances2);
double gaussian_log_density(const struct gaussian *gaussian, const double *point);
/* The root mean variance. */
double gaussian_spread(const struct gaussian *gaussian);
void gaussian_transfer(struct gaussian *gaussian, struct codec *codec);
