/* The best point that a local model offers within a radius, the bounds, the constraints and a rim.
 * It is sequential quadratic programming on the model (Nocedal and Wright 2006, chapter 18), so a
 * step follows a curved constraint or valley. Screens are used as they are, not as modelled.
 * The largest term of a group is a variable that all its terms stay below (the epigraph form). */
#pragma once

#include "master/search/core/noise.h"
#include "master/search/local/model/rim.h"

struct subproblem {
    struct local_model *model;
    const struct rim *rim;
    const struct noise *noise;
    double radius;    /* whitened */
    double precision; /* a cost that does not matter */
    double sacrifice; /* the share of its gain that a step gives up to be much shorter */
    double held_step; /* if not 0, parameters with steps this large stay where they are */
};

/* The limits are the constraints, then the rim. */
struct trial {
    double *point, *white;
    struct prediction prediction; /* its outputs and gradients end with the rim's */
    double *multipliers;          /* of the limits, then of the terms of groups */
    double *margins;              /* how far inside each limit it aims, so that it is feasible */
    double *free_slopes; /* of the limits, whitened, along the parameters that could move */
    double *holds;       /* how hard the cost presses each parameter against a bound */
    double damping;      /* whitened */
    bool on_edge;        /* the radius cut it short */
    bool blocked;        /* the limits cannot be met, so it only comes closer to them */
};

void trial_init(struct trial *trial, const struct local_model *model);
void trial_free(struct trial *trial);
void trial_copy(struct trial *trial, const struct trial *source, const struct local_model *model);

static inline const double *trial_excesses(const struct trial *trial,
                                           const struct local_model *model) {
    return trial->prediction.outputs + model->n_costs;
}

static inline const double *trial_normal(const struct trial *trial, const struct local_model *model,
                                         size_t limit) {
    return trial->prediction.gradients + (model->n_costs + limit) * model->dim;
}

/* For each index below multiplier_count: how hard a limit or a kink between two terms is pressed.
 * If that is not 0, it gives the normal and the excess over where the trial should be. */
double trial_binding(const struct trial *trial, const struct local_model *model, size_t index,
                     double *normal, double *excess);

/* Predicts the outputs at the trial's point. */
void subproblem_evaluate(const struct subproblem *problem, struct trial *trial);
/* The pinned parameters keep the values that the trial's point has, and the radius is measured from
 * the nearest point that has them. `pinned` may be NULL. */
void subproblem_solve(const struct subproblem *problem, const bool *pinned, struct trial *trial);
