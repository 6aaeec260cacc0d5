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
    double steepness; /* of the excess, whitened */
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

double merit_of(const struct merit *merit, double cost, const double *excesses);
/* Also updates the merit and the neighbourhood's multipliers. */
void model_step_find(struct model_step *step, const struct subproblem *problem,
                     struct neighbourhood *near, struct merit *merit);
