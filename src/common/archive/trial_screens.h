/* The constraints on parameters that a point must meet in every case of a context. Those of the
 * whole config come first, each at its largest excess over the cases, and then each case's own. */
#pragma once

#include "common/config/config.h"

size_t trial_screens_count(const struct config *config, size_t context);
/* `values` are those of any of the context's cases. */
void trial_screens_evaluate(const struct config *config, size_t context, const double *values,
                            double *excesses);
/* The constraint, as written, behind this excess. */
const char *trial_screens_text(const struct config *config, size_t context, size_t index);
