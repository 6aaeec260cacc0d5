/* Differential evolution (section 3.3.2 of the report). A trial replaces its target as soon as its
 * result is in, so there is no barrier between generations. */
#pragma once

#include "master/search/explore/explorer.h"

/* The low 32 bits of a tag name the target. The higher ones are the caller's. */
static inline size_t evolution_target(uint64_t tag) {
    return (uint32_t)tag;
}

/* Draws the next individual of the first population, or else names the next target. Returns
 * whether the point was drawn. */
bool evolution_next(struct exploration *exploration, size_t *turn, size_t *target, double *point);
/* Mutation and binomial crossover. The base is the target's nearest neighbour if `niching`, and
 * else a random individual. */
void evolution_breed(struct exploration *exploration, size_t target, bool niching, double mutation,
                     double crossover, double *point);
/* Returns the individual that the outcome replaced, or NO_ROW. */
size_t evolution_select(struct exploration *exploration, const struct outcome *outcome);
