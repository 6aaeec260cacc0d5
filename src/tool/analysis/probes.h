/* Probes are samples that differ from an optimum in one parameter only. Where a search's own
 * samples cannot tell a parameter's reach, they measure it. */
#pragma once

#include "tool/analysis/reach.h"

enum { PROBES_A_SIDE = 5 };

/* The values to simulate on one side of `value` (0 is down, 1 is up). Returns how many. */
size_t probes_plan(const struct axis *axis, double value, int side, double *values);
/* Fills in the reaches that the landscape's probes decide. */
void probes_read(const struct reach_question *question, struct reach *reaches);
