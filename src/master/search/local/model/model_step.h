/* The best step that a local model offers within a radius, the bounds and the constraints. */
#pragma once

#include "master/search/local/model/local_model.h"

struct model_step {
    double *point;
    double *holds;  /* for each parameter, how hard the cost presses it against a bound */
    double gain;    /* in warped cost plus penalties, as predicted */
    double length;  /* in the metric */
    double damping; /* in whitened coordinates */
    bool on_edge;   /* the radius cut it short */
};

/* A constraint's part in the merit that decides whether a step is taken. */
struct penalty {
    double weight;
    double margin; /* steps aim this far inside, so that the final point is feasible */
};

/* Also updates the multipliers and the penalties. `precision` is a cost that does not matter. */
void model_step_find(struct model_step *step, struct local_model *model, struct neighbourhood *near,
                     struct penalty *penalties, double radius, double precision);
double penalty_total(const struct penalty *penalties, size_t count, const double *excesses);
