/* How far each parameter of an optimum can move, with the others held, before the objective
 * worsens by a given drop or a constraint breaks. It is measured by probes if there are any.
 * Otherwise it is read off models of the nearby samples, and only where they predict unseen samples
 * well and the samples go a good part of the way. */
#pragma once

#include "common/archive/trial_scorer.h"
#include "tool/analysis/landscape.h"

/* This close to a bound, in the unit cube, a parameter counts as on it. */
#define REACH_ON_BOUND 1e-6

/* What ends the move. */
enum reach_limit {
    REACH_UNKNOWN,
    REACH_SAMPLES, /* nothing yet, but the samples go no farther */
    REACH_OBJECTIVE,
    REACH_CONSTRAINT,
    REACH_FAILURE, /* the simulation fails a little farther on */
    REACH_BOUND,
};

struct reach {
    enum reach_limit limit;
    double distance; /* in the unit cube */
    double doubt;    /* relative; by it, one model's answer is preferred to another's */
};

struct reach_question {
    const struct landscape *landscape;
    struct trial_scorer *scorer;
    struct optimum optimum;
    double drop;
    size_t n_rows;
    const size_t *rows; /* those of the landscape that lie nearest to this optimum, ascending */
};

/* The distance from the optimum to the bound. Side 2i is down axis i, and 2i + 1 is up. */
double reach_room(const struct reach_question *question, size_t side);
/* Fills 2 x dim answers: downwards, then upwards, for each axis. */
void reach_find(const struct reach_question *question, struct reach *reaches);
