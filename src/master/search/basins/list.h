/* The basins that are reported as optima. */
#pragma once

#include "master/search/basins/registry.h"

/* `novelty` is the recent share of descents that have found a new optimum, by which those that are
 * under way are judged. The caller frees the list. */
size_t list_optima(const struct registry *registry, double novelty, struct optimum **optima);
