/* One cluster's policy on its way up: it draws, learns from each batch and knows when it is done.
 * It needs no barrier, as a result that comes late joins the next batch. */
#pragma once

#include "master/search/local/policy/policy.h"

enum arrival {
    ARRIVAL_NONE,
    ARRIVAL_CONVERGED,
    ARRIVAL_FLAT,  /* converged while still wide */
    ARRIVAL_STUCK, /* it stopped improving, as under noise */
    ARRIVAL_COUNT,
};

struct climber {
    struct gaussian gaussian;
    void *rule_state;
    struct pool batch;
    struct member best; /* always scored */
    struct member mark; /* the best when it last improved by the tolerance */
    size_t arrival;     /* enum arrival */
    struct {
        uint64_t evaluations, open;
        uint64_t postponed; /* the rule wants a batch of at least this size */
        uint64_t outside;   /* draws in a row that left the cube */
        uint64_t quiet;     /* batches in a row whose rewards lay within the tolerance */
        uint64_t stale;     /* batches since `mark` was passed */
        uint64_t returns;   /* to the best point, since `mark` was passed */
        double floor;       /* a reward clearly below those of the last batch */
    } tally;
};

/* What the climbers of one search share. */
struct climb {
    struct search_core *core;
    struct policy_plan plan;
};

/* Takes over the Gaussian. */
void climber_init(struct climber *climber, const struct climb *climb, struct gaussian start,
                  struct member best);
void climber_free(struct climber *climber, const struct climb *climb);
/* Returns the log density of the draw. */
double climber_draw(struct climber *climber, const struct climb *climb, double *point);
/* Takes the outcome of a draw. Returns whether the policy changed. */
bool climber_learn(struct climber *climber, const struct climb *climb, const double *point,
                   struct member member);
/* Sets off again from its best point. */
void climber_return(struct climber *climber, const struct climb *climb, double spread);
const double *climber_best_point(const struct climber *climber, const struct climb *climb);
/* Loads into a zeroed climber. */
void climber_transfer(struct climber *climber, const struct climb *climb, struct codec *codec);
