/* Looks for a point that meets the constraints on parameters, the way a run does. `mmopt check`
 * uses it too, so that the two agree. */
#pragma once

#include "common/config/config.h"

/* The constraint on parameters that these values break most, or NULL. */
const char *allowed_broken(const struct config *config, size_t context, const double *values);
/* Gives the values of the start point, of the search's first proposal or of a known point. If none
 * is allowed, the usage error names the constraints that conflict. */
bool allowed_find(const struct config *config, size_t context, double *values, struct error *error);
/* Fails in the same way unless every context has such a point. */
bool allowed_require(const struct config *config, struct error *error);
/* Sets that error. */
bool allowed_explain(const struct config *config, size_t context, struct error *error);
