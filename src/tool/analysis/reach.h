/* How far each parameter of an optimum can move, with the others held, before the objective
 * worsens by a given drop or a constraint breaks. It is measured by probes if there are any.
 * Otherwise it is read off models of the nearby samples, and only where they predict unseen samples
 * well and the samples go a good part of the way. */
#pragma once

#include "common/archive/trial_scorer.h"
#include "common/leeway.h"
#include "tool/analysis/landscape.h"

struct reach_question {
    const struct landscape *landscape;
    struct trial_scorer *scorer;
    struct optimum optimum;
    double drop;
    size_t n_rows;
    const size_t *rows; /* those of the landscape that lie nearest to this optimum, ascending */
};

/* Fills an answer for each side. */
void reach_find(const struct reach_question *question, const struct leeway *leeway,
                struct reach *reaches);
