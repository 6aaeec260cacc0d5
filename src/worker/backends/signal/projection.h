/* Shortens the residuals of a long trace and keeps their sum of squares. The trace is cut into
 * segments, and on each the residuals are projected on orthonormal polynomials of time. One last
 * term is the norm of what remains, which near a good fit is the measurement's noise. */
#pragma once

#include "worker/backends/signal/signal.h"

enum { PROJECTION_ORDER = 6 }; /* polynomials on each segment; docs/archive.md states it */

struct projection {
    size_t length;
    size_t n_segments; /* 0 if the residuals are few enough to stay as they are */
    size_t *ends;      /* of the segments */
    double *basis;     /* for each segment, PROJECTION_ORDER rows of its length */
};

/* Segments are short where the measured signal has detail. `most_terms` exceeds the order. */
struct projection projection_make(const struct signal *measured, size_t most_terms);
void projection_free(struct projection *projection);
size_t projection_count_terms(const struct projection *projection);
/* Overwrites the residuals. */
void projection_apply(const struct projection *projection, double *residuals, double *terms);
