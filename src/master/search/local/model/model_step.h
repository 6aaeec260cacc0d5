/* A descent's next step, and the merit by which its result is judged:
 *
 *     cost + sum_j weight_j max(excess_j + margin_j, 0)      (Han and Powell's exact penalty)
 *
 * While the constraints are out of reach, it is the length of the vector of distances to them. */
#pragma once

#include "master/search/local/model/subproblem.h"

/* Plain data, for each constraint. */
struct penalty {
    double weight, margin;
    double steepness;    /* of the excess, whitened */
    uint64_t compressed; /* as in the model that made the step */
};

struct merit {
    struct penalty *penalties;
    size_t count;
    bool restoring;
};

struct model_step {
    struct trial trial;
    double gain;   /* in merit, as predicted */
    double length; /* in the metric */
};

/* The excesses are `simulated`, or else on the model's scales. */
double merit_of(const struct merit *merit, double cost, const double *excesses, bool simulated);
/* Also updates the merit and the neighbourhood's multipliers. */
void model_step_find(struct model_step *step, const struct subproblem *problem,
                     struct neighbourhood *near, struct merit *merit);
