/* Whether a patch is smooth: the rewards at five points on a line through it lie on a parabola. */
#pragma once

#include "master/search/core/batch.h"

/* Parameters with steps stay put, and the move shrinks to fit the bounds. */
void line_test_plan(const struct search_problem *problem, const double *middle, const double *move,
                    struct batch *batch);
/* The departure from a parabola may be this share of the parabola's own rise, plus the slack. */
bool line_test_passes(const struct history *history, const struct batch *batch, double share,
                      double slack);
