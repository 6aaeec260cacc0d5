/* The samples around an optimum, laid out for a local model. */
#pragma once

#include "tool/analysis/polynomial.h"
#include "tool/analysis/question.h"

struct surroundings {
    struct model_data data;
    double *extents;   /* 2 x dim: how far the samples go down and up, in the unit cube */
    double *scales;    /* dim: the offsets in `data` are divided by these */
    double *slopes;    /* by response: the steepest change of each excess with distance */
    double *distances; /* of each row, in the unit cube */
    double radius;     /* the distance of the farthest sample */
};

/* Takes samples up to this loss and distance, thinned to a number that is quick to fit. */
void surroundings_gather(struct surroundings *surroundings, const struct question *question,
                         double most_loss, double radius);
void surroundings_free(struct surroundings *surroundings);
