/* Plain loops in place of BLAS, so that an instance does not depend on the CPU's kernels. */
#pragma once

#include "common/base/linalg.h"
#include "common/base/rng.h"

double draw_between(struct rng *rng, double low, double high);
/* A uniformly random orthogonal matrix. */
void draw_rotation(struct rng *rng, size_t dim, double *matrix);
/* Scales the rows from 1 down to 1 / ratio, evenly in the logarithm. */
void stretch_rows(size_t dim, double ratio, double *matrix);
void transform(size_t dim, const double *matrix, const double *x, double *result);
