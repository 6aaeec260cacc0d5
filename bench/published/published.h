/* Problems from the literature, each to be minimised over a box. */
#pragma once

#include "common/base/axis.h"

#include <stddef.h>

enum { MOST_PARAMETERS = 20, MOST_OUTPUTS = 256 };

struct published {
    const char *name, *source;
    /* Writes the residuals or, without any, the objective and then the constraints' excesses. */
    void (*formula)(const struct published *problem, const double *x, double *y);
    size_t dim, n_residuals, n_constraints;
    double best;
    double unit; /* the size of an objective that counts as small; 0 for min(1, |best|), or 1 */
    /* A parameter without a range is like the one before it. */
    double lower[MOST_PARAMETERS], upper[MOST_PARAMETERS], step[MOST_PARAMETERS];
    bool log[MOST_PARAMETERS];
    const double *values[MOST_PARAMETERS]; /* a list: the parameter is an index into it */
    const double *data;                    /* for the formula */
};

/* Each ends with a NULL name. */
extern const struct published more_garbow_hillstrom[], hock_schittkowski[], cec_2006[], classics[],
    designs[];

/* Counts through all of those; NULL past the end. */
const struct published *published_at(size_t index);
/* NULL if there is none. */
const struct published *published_named(const char *name);

void published_axes(const struct published *problem, struct axis *axes);
/* The objective, and what the formula writes. Steps are ignored, and lists are interpolated. */
double published_evaluate(const struct published *problem, const double *x, double *y);
/* What a relative accuracy refers to: the objective's size, or near zero the natural unit. */
double published_scale(const struct published *problem, double objective);
