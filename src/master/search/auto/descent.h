/* The life of one cluster: it descends by model or by policy, as the samples show its basin to be
 * smooth or rough, until it converges, runs into a known basin or looks hopeless. */
#pragma once

#include "master/search/auto/atlas.h"
#include "master/search/auto/policy_descent.h"
#include "master/search/auto/valley.h"

enum phase {
    PHASE_NEW,
    PHASE_SHIFT, /* moves its start aside */
    PHASE_MODEL,
    PHASE_POLICY,
    PHASE_LINE,    /* has the policy reached a smooth patch? */
    PHASE_HEADING, /* is it heading for a known optimum? */
    PHASE_REPEAT,  /* what is its mean under noise? */
    PHASE_ARRIVAL, /* has it ended in a basin of its own? */
    PHASE_DONE,
    PHASE_COUNT,
};

struct descent_plan {
    size_t start;      /* a row */
    size_t basin;      /* one to go on with, or NO_BASIN */
    size_t population; /* of its policy; 0 to try a model first */
    double radius;
    /* It tests its heading once its gap to a known optimum is this share of the first gap:
     * 1 tests the start itself, and 0 never tests. */
    double haste;
    double hope; /* scales the gain that it may still expect, before it counts as hopeless */
    /* If not 0, it starts this far from the optimum of basin `checked`, to see if it comes back. */
    double shift;
    size_t checked;
};

struct descent {
    struct descent_plan plan;
    size_t basin;                 /* NO_BASIN until it has passed its first test */
    size_t best, tested, marked;  /* rows */
    size_t phase, ending, source; /* enum phase, enum basin_state, and who pays for it */
    bool modelling, has_policy;
    struct model_descent model;
    struct policy_descent policy;
    struct valley_test valley;
    struct batch batch, waiting; /* the second holds its own points during a test */
    struct {
        uint64_t evaluations, logged;
        double tested_gap, line_spread;
        double absorbed_reward;
        int32_t met_roughness, refound, neighbours_tested;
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
/* Call when the batch is answered. Leaves new points in it, or the phase at PHASE_DONE. */
void descent_advance(struct descent *descent, struct descent_context *context);
/* The covariance of its policy, or of the region that its model trusts. */
void descent_covariance(const struct descent *descent, double *covariance);
void descent_transfer(struct descent *descent, const struct atlas *atlas, struct codec *codec);
