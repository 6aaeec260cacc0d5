/* Finite differences of the rewards at evenly spaced points on a line, which tell a smooth patch
 * from a kink, and measure jitter (Moré and Wild, "Estimating computational noise", 2011). */
#pragma once

#include "master/search/core/batch.h"
#include "master/search/core/core.h"

/* Draws a move from the covariance, which it overwrites, and plans the points
 * origin + k * stretch * move for `count` values of k from `first`. Parameters with steps stay
 * put, and the move turns or shrinks to fit the bounds. */
void line_test_plan(struct search_core *core, const double *origin, double *covariance,
                    double stretch, int first, int count, struct batch *batch);

enum { PARABOLA_POINTS = 5 };

/* Whether five rewards depart from a parabola by at most this share of its rise, plus the slack. */
bool line_test_is_parabola(const struct history *history, const struct batch *batch, double share,
                           double slack);

struct line_scatter {
    double deviation; /* of the noise that would give these fourth differences; NaN if unknown */
    size_t ties;      /* neighbours with the same reward */
};
struct line_scatter line_test_scatter(const struct history *history, const struct batch *batch);
