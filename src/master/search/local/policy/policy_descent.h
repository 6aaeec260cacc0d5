/* Descends a rough basin or a funnel with a Gaussian policy, a generation at a time. */
#pragma once

#include "master/search/local/model/model_descent.h"
#include "master/search/local/policy/cma.h"

struct policy_descent {
    struct cma cma;
    size_t population;
    double *medians; /* each generation's median reward */
    size_t n_medians, medians_capacity;
    struct {
        double first_spread;
        double remaining; /* the gain that recent generations suggest is left; may be infinite */
        double failures;  /* their recent share */
    } now;
};

/* The covariance gives only the shape, and may be NULL. A population of 0 is the default. */
void policy_descent_init(struct policy_descent *descent, size_t dim, const double *mean,
                         double spread, const double *covariance, size_t population);
void policy_descent_free(struct policy_descent *descent);
/* Updates the policy from an answered generation. `scores`, unless NULL, rank it in place of the
 * rewards. */
enum verdict policy_descent_absorb(struct policy_descent *descent, const struct history *history,
                                   const struct batch *batch, const double *scores,
                                   double precision, double noise);
void policy_descent_draw(struct policy_descent *descent, struct search_core *core,
                         struct batch *batch);
void policy_descent_transfer(struct policy_descent *descent, struct codec *codec);
