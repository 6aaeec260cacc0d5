/* Problems with steps and lists of values whose best is known exactly, with and without the grid.
 */
#pragma once

#include "published/published.h"

#include <stdint.h>

/* The name is NULL past the last. */
struct published lattice_source(size_t index, bool with_grid);
/* Draws an instance and finds its best. Returns its data, which the caller frees; NULL for a
 * published design. */
double *lattice_draw(struct published *source, uint64_t seed);
