/* Chooses the policy that draws next (lines 6, 7 and 9 of Algorithm 5): the one whose mean has the
 * highest upper confidence bound under a surrogate,
 *
 *     bound = predicted reward + optimism * its standard deviation
 *
 * The training set is bounded, so the cost does not grow with the run. */
#pragma once

#include "master/search/core/pool.h"
#include "master/search/descent/state.h"
#include "master/search/methods/surrogate/surrogate.h"

struct ucb {
    const struct surrogate *surrogate;
    void *model;
    double optimism; /* the report's alpha */
    struct pool training;
    size_t explored;        /* its first samples, which stay while later ones come and go */
    double highest, lowest; /* their rewards, which fix the scale of the values */
    uint64_t updates;       /* generations that it has let policies draw since its restart */
};

struct ucb *ucb_create(const struct search_problem *problem);
/* Takes NULL too. */
void ucb_destroy(struct ucb *ucb);
/* Starts again from an even selection of at least one sample, sorted best first. */
void ucb_restart(struct ucb *ucb, const struct pool *samples, struct rng *rng);
void ucb_learn(struct ucb *ucb, const double *point, struct individual individual);
/* The index of the point with the highest bound. */
size_t ucb_choose(const struct ucb *ucb, size_t count, const double *points);
/* Whether the descent is a policy that is about to draw a generation. */
bool ucb_decides_for(const struct descent *descent);
/* The place of the best such descent, or the number of places if there is none. Beyond
 * `max_clusters` of them, the poorest are given up. */
size_t ucb_choose_descent(struct ucb *ucb, struct descents *descents);
void ucb_transfer(struct ucb *ucb, const struct history *history, struct codec *codec);
