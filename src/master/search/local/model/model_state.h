/* The state of a descent by model, which model_solver.c and confirm.c share. */
#pragma once

#include "master/search/local/model/forecast.h"
#include "master/search/local/model/model_step.h"
#include "master/search/local/model/slope_probes.h"
#include "master/search/local/model/stretch.h"
#include "master/search/local/model/trust.h"
#include "master/search/local/solver.h"

/* The most known samples that a descent starts with. */
enum { MODEL_MOST_BORROWED = 96 };

/* What its batch is for. The checks follow one another in this order. */
enum model_task { TASK_DESCEND, TASK_NEIGHBOURS, TASK_SOFT_PROBES, TASK_LINE_TEST };

/* All descents by model share one. */
struct model_workspace {
    struct local_model model;
    struct slope_probes probes;
    struct model_step step;
    struct rim rim;
};

struct model_state {
    struct model_workspace *work;
    struct neighbourhood near;
    struct merit merit;
    size_t best; /* row, by history_better; the centre may break a constraint to get ahead */
    struct {
        struct trust trust;
        struct forecast_record forecasts;
        double precision; /* a cost that does not matter */
        double level,
            level_samples; /* its last clear gain's cost or violation, and samples since */
        double held_step;
        uint64_t unswept,
            swept_by_step; /* parameters left in its sweep; its last point was a step */
        struct stretch stretch;
        uint64_t level_is_cost;
        double descent_unit;   /* the unit, while the lattice's stands in for it */
        uint64_t task, rounds; /* enum model_task, and its batches so far */
    } now;
};

/* The noise of the cost plus the weighted constraints. */
double model_noise(const struct model_state *state, const struct solver_aim *aim);
struct subproblem model_subproblem(const struct model_state *state, const struct solver_aim *aim);
void model_covariance(const void *opaque, double *covariance);

/* Checks a point where the model sees no more gain. Returns VERDICT_GO_ON with probes in the batch,
 * or with an empty one if they found a better point. Call it again with each answered batch. */
enum verdict model_confirm(struct model_state *state, const struct solver_aim *aim,
                           struct batch *batch, struct basin_estimate *estimate);
