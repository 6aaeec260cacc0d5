/* A benchmark problem: a reward to maximise over a box, with several equally best optima. */
#pragma once

#include "common/base/axis.h"
#include "common/base/error.h"
#include "common/base/rng.h"

#define PROBLEM_MAX_DIM 50
#define PROBLEM_MAX_RESIDUALS 64

struct problem {
    const char *name, *group;
    size_t dim;
    struct axis axes[PROBLEM_MAX_DIM];
    double start[PROBLEM_MAX_DIM]; /* only the gear shift has one */
    size_t n_residuals;            /* if not 0, the reward is minus the sum of their squares */
    size_t budget;
    double noise; /* standard deviation of what is added to the reward */

    size_t n_optima;
    double best, accuracy; /* a hit has a true reward of at least best - accuracy */
    double *optima;        /* n_optima x dim; a hit belongs to the nearest */
    double radius;         /* without `optima`: hits farther apart than this are distinct */

    /* The true reward. `residuals` has room for PROBLEM_MAX_RESIDUALS. */
    double (*evaluate)(const struct problem *problem, const double *x, double *residuals);
    void *instance;
    void (*release)(void *instance);
};

/* Both are NULL past the last problem. */
const char *problem_name(size_t index);
const char *problem_group(size_t index);

/* In the seeded families, each seed is another instance. `cec_data` may be NULL. */
bool problem_open(struct problem *problem, const char *name, uint64_t seed, const char *cec_data,
                  struct error *error);
void problem_close(struct problem *problem);
