/* One cluster's descent, as data. descent.h drives it. */
#pragma once

#include "master/search/basins/registry.h"
#include "master/search/basins/valley.h"
#include "master/search/local/policy/policy_descent.h"

enum phase {
    PHASE_NEW,
    PHASE_SHIFT, /* moves its start aside */
    PHASE_MODEL,
    PHASE_POLICY,
    PHASE_HANDOVER, /* has the policy reached a smooth patch? */
    PHASE_HEADING,  /* is it heading for a known optimum? */
    PHASE_CONFIRM,  /* has the model converged, or is it stuck on a kink? */
    PHASE_REPEAT,   /* what is its mean under noise? */
    PHASE_ARRIVAL,  /* has it ended in a basin of its own? */
    PHASE_DONE,
};

enum { MOST_COMPARED = 8 };

struct descent_plan {
    size_t start;      /* a row */
    size_t basin;      /* one to go on with, or NO_BASIN */
    size_t like;       /* a basin whose shape it starts with, or NO_BASIN */
    size_t population; /* of its policy; 0 to try a model first */
    double radius;
    /* How soon it tests whether it is heading for a known optimum: 1 tests the start itself, less
     * waits until it is that much further down, and 0 never tests. */
    double haste;
    double deflation; /* how strongly its policy is at first pushed away from known optima */
    double hope;      /* scales the gain that it may still expect, before it counts as hopeless */
    /* If not 0, it starts this far from the optimum of basin `like`, to see if it comes back. */
    double shift;
};

struct descent {
    struct descent_plan plan;
    size_t basin;                 /* NO_BASIN until it has passed its first test */
    size_t best, marked;          /* rows; the second is the last landmark on its path */
    size_t phase, ending, source; /* enum phase, enum basin_state, and who pays for it */
    bool modelling, has_policy;
    struct model_descent model;
    struct policy_descent policy;
    struct valley_test valley;
    struct batch batch, waiting; /* the second holds its own points during a test */
    struct {
        uint64_t evaluations, next_log;
        uint64_t tested_row;                          /* where it last thought of a test */
        uint64_t compared[MOST_COMPARED], n_compared; /* basins shown to differ from its own */
        double logged_reward, earlier_reward;         /* at the last two entries in its history */
        double tested_gap, handover_spread;
        double absorbed_reward; /* of the best known optimum that it has replaced */
        int32_t met_roughness, refound;
    } now;
};

/* What all descents share. */
struct descent_context {
    struct atlas *atlas;
    struct model_tools tools;
    struct descent **all; /* NULL where a place is free */
    size_t count, capacity;
};

struct descent *descent_create(size_t dim, struct descent_plan plan, size_t source);
void descent_destroy(struct descent *descent);
void descent_transfer(struct descent *descent, const struct atlas *atlas, struct codec *codec);

/* The spread and covariance of its policy, or of the region that its model trusts. */
double descent_spread(const struct descent *descent);
void descent_covariance(const struct descent *descent, double *covariance);
/* The nearest basins that could be the same as its own, likeliest first. `matches` has room for
 * MOST_COMPARED + 1. */
size_t descent_neighbours(const struct descent *descent, const struct atlas *atlas,
                          size_t better_than, struct row_match *matches);
