/* A variational Bayesian mixture of Gaussians (Bishop, PRML 10.2) for weighted points: the M-step
 * sums weight times responsibility, so a weight of 3 acts like three copies of the point. */
#pragma once

#include "master/search/starts/cluster/clusterer.h"

/* A needless component can take a few hundred iterations to fade. */
#define VARIATIONAL_ITERATIONS 300
/* In points. Less waits longer for such a component. */
#define VARIATIONAL_TOLERANCE 1e-2

struct component {
    struct gaussian posterior; /* Bishop's m and W^-1 */
    double mass;               /* N */
    double prior_variance;     /* if not 0, W0^-1 is this times nu0 times the identity */
};

struct variational {
    struct weighted_points data;
    struct gaussian prior;  /* m0 and W0^-1; nu0 is the dimension */
    double mean_precision;  /* beta0 */
    double dirichlet_prior; /* alpha0; with 0, the mixing weights are plain parameters */
    size_t count;
    struct component *components;
    double *responsibilities; /* a row for each component */
};

/* The prior takes the data's mean and covariance. Room is made for `capacity` components. */
void variational_init(struct variational *mixture, const struct weighted_points *data,
                      size_t capacity, double dirichlet_prior);
void variational_free(struct variational *mixture);
/* Adds a component. Returns its responsibilities, for the caller to fill. */
double *variational_add(struct variational *mixture, double prior_variance);
/* Alternates M-steps and E-steps, from the responsibilities, until no component's mass moves by
 * `tolerance`. Components that lose all their mass are removed. */
void variational_fit(struct variational *mixture, int max_iterations, double tolerance);
void variational_label(const struct variational *mixture, size_t *labels);
