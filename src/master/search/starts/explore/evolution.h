/* Differential evolution (section 3.3.2 of the report). A trial replaces its target as soon as its
 * result is in, so there is no barrier between generations. */
#pragma once

#include "master/search/starts/explore/explorer.h"

/* The low 32 bits of a tag name the target. The higher ones are the caller's. */

/* Sets the tag to the next target. While the first population is not full, it also draws that
 * individual and returns true. */
bool evolution_next(struct exploration *exploration, size_t *turn, struct candidate *candidate);
/* Mutation and binomial crossover. The base is the target's nearest neighbour if `niching`, and
 * else a random individual. */
void evolution_breed(struct exploration *exploration, bool niching, double mutation,
                     double crossover, struct candidate *candidate);
/* Returns the individual that the outcome replaced, or NO_ROW. */
size_t evolution_select(struct exploration *exploration, const struct outcome *outcome);
