/* One solver's run on one problem: adds the noise, counts evaluations and records the hits.
 * The driver and the Python peers both go through it, so all are scored alike. */
#pragma once

#include "problem.h"

struct trial {
    /* peers/trial.py mirrors the fields down to `hit_at`. */
    size_t dim, n_residuals, n_optima, budget;
    double noise;
    size_t evaluations, n_hits;
    size_t *hit_at; /* the count of evaluations at each hit */

    struct problem problem;
    struct rng rng;
    double *hit_points;
};

/* NULL on error. */
struct trial *trial_open(const char *name, uint64_t seed, const char *cec_data,
                         struct error *error);
void trial_close(struct trial *trial);

/* The reward as a solver sees it. `residuals` has room for PROBLEM_MAX_RESIDUALS. */
double trial_evaluate(struct trial *trial, const double *x, double *residuals);
/* The same for a point of the unit cube, and as a cost to minimise. */
double trial_unit_cost(struct trial *trial, const double *unit, double *residuals);
/* How many of these points are distinct hits. It costs no evaluation. */
size_t trial_count_hits(const struct trial *trial, size_t count, const double *points);
