/* What the user is told when a launch ends. */
#pragma once

#include "master/planning/planner.h"

/* Whether the same command would go on. Not for STOP_ERROR. */
bool ending_is_early(enum stop_reason reason);
/* Prints how a saved run ended. `spent` is for a launch that found nothing left to simulate. */
void ending_tell(const struct archive *archive, const char *path, bool spent);
/* The same for a launch that was stopped before it wrote anything. */
void ending_tell_untouched(enum stop_reason reason, const char *path);
/* `hangs` counts the simulations that the default time limit ended. */
void ending_tell_hangs(size_t hangs);
/* Sets the error of a run whose simulations keep failing. */
void ending_explain_failures(const struct planner *planner, struct error *error);
/* Adds the way on to the error of a file that could not be written. */
void ending_add_way_on(struct error *error);
