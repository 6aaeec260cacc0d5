/* The samples around an optimum, laid out for a local model. */
#pragma once

#include "tool/analysis/polynomial.h"
#include "tool/analysis/reach.h"

/* The responses are the loss (how much worse than the optimum, in drops), its signed square, which
 * is smooth where the loss has a kink, each target's residual, and each constraint's excess. */
enum { RESPONSE_LOSS, RESPONSE_SQUARE, RESPONSE_RESIDUALS };

struct surroundings {
    struct model_data data;
    size_t n_residuals, n_constraints;
    double *centre;    /* the optimum's own responses */
    double *extents;   /* 2 x dim: how far the samples go down and up, in the unit cube */
    double *scales;    /* dim: the offsets in `data` are divided by these */
    double *slopes;    /* n_constraints: the steepest change of each excess with distance */
    double *distances; /* of each row, in the unit cube */
    double noise;      /* the simulator's, in drops */
    double radius;     /* the distance of the farthest sample */
};

/* Takes samples up to this loss and distance, thinned to a number that is quick to fit. */
void surroundings_gather(struct surroundings *surroundings, const struct reach_question *question,
                         double most_loss, double radius);
void surroundings_free(struct surroundings *surroundings);

/* NaN if the row failed. */
double surroundings_loss(const struct reach_question *question, size_t row);
/* How many responses there are, and where the constraints' excesses start. */
size_t surroundings_responses(const struct reach_question *question, size_t *first_excess);
void surroundings_respond(const struct reach_question *question, size_t row, double *responses);
