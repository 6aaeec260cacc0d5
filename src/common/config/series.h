/* Preferred numbers: the E series of IEC 60063 and the Renard series of ISO 3. */
#pragma once

#include <stddef.h>

/* As in a config; ends with NULL. */
extern const char *const series_names[];

/* Returns how many members lie from min to max, both above 0, and writes the first `room`. */
size_t series_members(int series, double min, double max, size_t room, double *members);
