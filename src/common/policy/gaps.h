/* The cells of a grid where the policy has no answer. */
#pragma once

#include "common/policy/policy.h"

/* Finds the next such cell of the map, from a cursor that begins at 0, and sets the variables among
 * the values to its centre. False if there is no further one, or the contexts are scattered. */
bool gaps_next(const struct policy *policy, const struct lookup_map *map, size_t *cursor,
               double *values);
