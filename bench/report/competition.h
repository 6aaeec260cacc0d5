/* DE/nrand/1 as it entered the CEC 2013 niching competition, scored by that competition's rule. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* Prints a table of peak ratios. */
bool competition_print(const char *cec_data, size_t seeds, struct error *error);
