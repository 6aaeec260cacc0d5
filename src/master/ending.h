/* What the user is told when a launch ends. */
#pragma once

#include "master/launch.h"

/* Whether the same command would go on. Not for STOP_ERROR. */
bool ending_is_early(enum stop_reason reason);
/* Prints how a saved run ended, and its optima. `hangs` counts the simulations that the default
 * time limit ended, and `idle` is for a launch that found the budget spent. */
void ending_tell(const struct launch *launch, size_t hangs, bool idle);
/* Sets the error of a run whose simulations keep failing. */
void ending_explain_failures(const struct planner *planner, struct error *error);
/* Adds the way on to the error of a file that could not be written. */
void ending_add_way_on(struct error *error);
