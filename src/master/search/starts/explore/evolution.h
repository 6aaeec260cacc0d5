/* Differential evolution (section 3.3.2 of the report). A trial replaces its target as soon as its
 * result is in, so there is no barrier between generations. */
#pragma once

#include "master/search/starts/explore/explorer.h"

/* The low bits of a tag name the target. The higher ones are the caller's. */
enum { TARGET_BITS = 18, TARGET_MASK = (1 << TARGET_BITS) - 1 };
_Static_assert((int)MOST_POPULATION < TARGET_MASK, "a tag must hold any target");

/* Sets the tag to the next target. While the first population is not full, it also draws that
 * individual and returns true. */
bool evolution_next(struct explorer_run *run, struct candidate *candidate);
/* The mutant is base + F (a - b), for two random individuals a and b. Each coordinate comes from it
 * with the probability CR, and else from the target. The base is the target's nearest neighbour if
 * `niching`, and else a third random individual. */
void evolution_breed(struct explorer_run *run, bool niching, double mutation, double crossover,
                     struct candidate *candidate);
/* Returns the individual that the outcome replaced, or NO_ROW. */
size_t evolution_select(struct explorer_run *run, const struct outcome *outcome);
