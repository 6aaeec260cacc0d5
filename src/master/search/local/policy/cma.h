/* A Gaussian policy updated by reward-weighted regression on ranks, with the evolution paths,
 * negative weights and step-size control of CMA-ES (Hansen, arXiv 1604.00772). */
#pragma once

#include "common/base/codec.h"
#include "common/base/rng.h"

struct cma {
    size_t dim;
    size_t generation, decomposed_at;
    double sigma;
    double *mean;
    double *shape;  /* the covariance is sigma^2 * shape */
    double *axes;   /* the shape's eigenvectors, one a row */
    double *scales; /* the roots of its eigenvalues, ascending */
    double *shape_path, *sigma_path;
    double *scratch;
};

struct draw {
    const double *point;
    double violation, reward;
};

/* Best first: by violation, then by reward, then by place in memory. */
void draws_sort(size_t count, struct draw *draws);

size_t cma_default_population(size_t dim);
/* A NULL shape is the identity. */
void cma_init(struct cma *cma, size_t dim, const double *mean, double sigma, const double *shape);
void cma_free(struct cma *cma);
/* The point may lie outside the cube. */
void cma_sample(struct cma *cma, struct rng *rng, double *point);
/* Mirrors the policy at the plane where this coordinate has this value. */
void cma_reflect(struct cma *cma, size_t axis, double face);
/* One generation of at least two points, best first. They need not be the ones drawn. */
void cma_update(struct cma *cma, size_t count, const double *const *ranked);
/* Brings the axes up to date with the shape. */
void cma_decompose(struct cma *cma);
/* Stretches the policy by exp(logs[k]) along each of dim orthonormal directions, and keeps its
 * volume. They are in the whitened coordinates of its axes, which must be up to date. */
void cma_stretch(struct cma *cma, const double *directions, const double *logs);
/* The root mean variance. */
double cma_spread(const struct cma *cma);
/* The squared Mahalanobis length of an offset. */
double cma_length2(const struct cma *cma, const double *offset);
void cma_covariance(const struct cma *cma, double *covariance);
/* Loads into a policy that cma_init made with the same dim. */
void cma_transfer(struct cma *cma, struct codec *codec);
