/* The basins that are reported as optima. */
#pragma once

#include "master/search/basins/registry.h"
#include "master/search/basins/sameness.h"

/* `novelty` is the recent share of descents that have found a new optimum, by which those that are
 * under way are judged. The guesses are peaks that no descent has gone on from. The caller frees
 * the list. */
size_t list_optima(const struct registry *registry, double novelty, size_t n_guesses,
                   const struct claim *guesses, struct optimum **optima);
