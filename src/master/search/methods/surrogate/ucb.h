/* Upper confidence bounds (section 4.5 of the report) from a surrogate. Its training set is
 * bounded, so the cost does not grow with the run. */
#pragma once

#include "master/search/core/pool.h"
#include "master/search/methods/surrogate/surrogate.h"

struct ucb {
    const struct surrogate *surrogate;
    void *model;
    double optimism; /* the report's alpha */
    struct pool training;
    size_t surveyed;        /* the first members, which stay while later ones come and go */
    double highest, lowest; /* the survey's rewards, which fix the scale of the values */
};

void ucb_init(struct ucb *ucb, const struct surrogate *surrogate, size_t dim, double optimism);
void ucb_free(struct ucb *ucb);
/* Starts again from an even selection of at least one sample, sorted best first. */
void ucb_survey(struct ucb *ucb, const struct pool *samples, struct rng *rng);
void ucb_learn(struct ucb *ucb, const double *point, struct member member);
/* The index of the point with the highest mean + optimism * deviation. */
size_t ucb_choose(const struct ucb *ucb, size_t count, const double *points);
void ucb_transfer(struct ucb *ucb, struct codec *codec, const struct history *history);
