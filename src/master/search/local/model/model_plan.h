/* The next batch of a descent by model. It steps while the expected gain is large beside what the
 * uncertain slope hides, and otherwise probes that slope. */
#pragma once

#include "master/search/local/model/model_state.h"

/* One call's inputs, and what the fitted model says. */
struct iteration {
    struct model_state *state;
    struct local_model *model;
    const struct model_step *step;
    struct trust *trust;
    struct batch *batch;
    struct subproblem problem;
    double noise, new_samples;
    double spare;    /* the workers that it may fill beside one, if it is hurried */
    double hidden;   /* the gain that knowing the slope would add */
    bool negligible; /* no gain that matters is expected */
    bool informed;   /* the model has seen curvature */
};

/* Fills the batch, and sets the unit and the metric of the next fit. */
void model_plan(const struct iteration *iteration);
/* Adds a probe along one parameter for a descent of this radius that has no model yet, unless both
 * sides are barred. */
void model_plan_first_probe(struct search_core *core, const double *centre, size_t axis,
                            double radius, struct batch *batch);
/* As in struct subproblem. */
double model_plan_sacrifice(const struct local_model *model);
