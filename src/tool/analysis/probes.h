/* An optimum's probes among the samples of a landscape; see common/leeway.h. */
#pragma once

#include "tool/analysis/reach.h"

/* It finds none if the simulator is too noisy for the drop. The caller frees `probes`. */
struct leeway probes_find(const struct reach_question *question);
/* The optimum's point, in the axes' units. */
void probes_centre(const struct reach_question *question, double *point);
/* Whether such a point meets the constraints on parameters. */
bool probes_allow(const struct reach_question *question, const double *point);
