/* A local solver: how a descent gets from its start to an optimum, a batch at a time. It knows
 * nothing of other basins. To add one, write its descriptor and list it in SOLVERS. */
#pragma once

#include "master/search/basins/registry.h"
#include "master/search/numerics/gaussian.h"
#include "master/search/numerics/warp.h"

enum verdict {
    VERDICT_GO_ON, /* the batch holds the next points */
    VERDICT_CONVERGED,
    VERDICT_STALLED, /* it gets no further, and cannot say that nothing is left */
    VERDICT_ROUGH,   /* its model fits at no scale */
    VERDICT_ARRIVED, /* it has chosen its optimum, and leaves the rest to a model */
    VERDICT_SMOOTH,  /* it has reached a patch where a model would be faster; it can go on */
};

struct solver_start {
    size_t row;                    /* a sample that succeeded */
    double radius;                 /* of the first region to search: sqrt(dim) spreads */
    const double *shape;           /* a covariance of any size, or NULL for a sphere */
    const struct gaussian *policy; /* if not NULL, a policy may start from this instead */
    size_t population;             /* 0 for the default */
    bool thorough;                 /* it searches a whole funnel, and may take long over that */
    double held_step;  /* if not 0, steps this large stay until the others have converged */
    double smoothness; /* the length over which other basins' curvature changes; 0 if unknown */
    double forecast;   /* the gain expected when it was last paused; infinite if none */
    const struct row_tree *landmarks; /* samples that it may learn from */
};

struct solver_aim {
    const struct noise *noise;
    double share; /* of the tolerance, to which it solves */
    bool wanted;  /* the optimum would be listed, so convergence must be confirmed */
    bool hurried; /* rounds matter more than evaluations, so it may fill the idle workers */
};

/* Plain data, which each advance brings up to date. */
struct solver_status {
    struct basin_estimate estimate;
    struct warp warp;  /* makes its basin look quadratic */
    double smoothness; /* as in solver_start */
    double overshoot;  /* at its end: the largest factor by which it beat a forecast */
};

struct solver {
    /* It ranks a population, so it sees through ripples, and its best sample says little about
     * where it is going. */
    bool averages;
    /* Optional, as a pair: room that all its descents share. */
    void *(*create_workspace)(struct search_core *core);
    void (*destroy_workspace)(void *workspace);
    void *(*create)(struct search_core *core, void *workspace, const struct solver_start *start);
    void (*destroy)(void *state);
    /* Takes in the answered batch, which is empty at first, and plans the next. It keeps at least
     * the estimate's spread, remaining gain and tolerance (scale_tolerance) up to date. Its word on
     * convergence is believed unless it marks the estimate tentative, so a solver that can stick at
     * a limit, a rim or noise should say VERDICT_ARRIVED. Later descents of the basin use a model,
     * or CMA-ES if the estimate has a population. */
    enum verdict (*advance)(void *state, const struct solver_aim *aim, struct batch *batch,
                            struct solver_status *status);
    /* Where it takes the optimum to be, which under noise is not its best sample. */
    const double *(*centre)(const void *state);
    /* Of its policy, or of the region that its model trusts. */
    void (*covariance)(const void *state, double *covariance);
    /* The squared Mahalanobis length of an offset, under that covariance. */
    double (*length2)(const void *state, const double *offset);
    /* Loads into a state that `create` just made. */
    void (*transfer)(void *state, struct codec *codec);
};

/* Every solver. Checkpoints store the place in this list, so add at the end. */
#define SOLVERS(X) X(model_solver) X(cma_solver) X(policy_solver) X(scan_solver)

#define DECLARE_SOLVER(name) extern const struct solver name;
SOLVERS(DECLARE_SOLVER)

/* Ends with NULL. */
extern const struct solver *const solvers[];
size_t solver_index(const struct solver *solver);
/* Saves or loads which solver this is. It may be NULL. */
void solver_transfer(const struct solver **solver, struct codec *codec);
