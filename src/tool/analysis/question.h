/* An optimum whose leeway is asked for, and how the samples around it respond. */
#pragma once

#include "common/archive/trial_scorer.h"
#include "common/leeway.h"
#include "tool/analysis/landscape.h"

/* The responses are the loss (how much worse than the optimum, in drops), its signed square, which
 * is smooth where the loss has a kink, each target's residual, and each constraint's excess. */
enum { RESPONSE_LOSS, RESPONSE_SQUARE, RESPONSE_RESIDUALS };

struct question {
    const struct landscape *landscape;
    struct trial_scorer *scorer;
    struct optimum optimum;
    double drop;
    size_t n_rows;
    const size_t *rows; /* those of the landscape that lie nearest to this optimum, ascending */

    /* Set by question_begin. */
    struct trial_shape shape; /* its terms count only if their squares add up to the loss */
    size_t first_excess, n_responses;
    double noise;         /* the simulator's, in drops */
    double *point;        /* the optimum's, in the axes' units */
    double *responses;    /* likewise */
    struct leeway leeway; /* with no probes if the simulator is too noisy for the drop */
};

/* The question must stay in its place until it is ended. */
void question_begin(struct question *question);
void question_end(struct question *question);

/* NaN if the row failed. */
double question_loss(const struct question *question, size_t row);
void question_respond(const struct question *question, size_t row, double *responses);
/* Whether a point in the axes' units meets the constraints on parameters. */
bool question_allows(const struct question *question, const double *point);
