/* Finds the monotonic function that a formula applies to its one part with kinks:
 *
 *     20 * log10(max(a, b)) + 3  =  g(max(a, b)),  where g(u) = 20 log10(u) + 3
 *
 * Its constants may be fixed values, if it rises in every context or falls in every one. */
#pragma once

#include "common/problem/scope.h"
#include "common/problem/spelling.h"

struct outer_function {
    struct excerpt argument; /* in the formula's spelling */
    int direction;           /* 1 if it rises, -1 if it falls, 0 if none is worth taking off */
    size_t count;
    struct formula **slopes; /* of each link of the chain, up to sign */
};

struct outer_function outer_function_find(const struct scope *scope, const struct formula *formula);
void outer_function_free(struct outer_function *outer);
/* |g'| at the row's argument. It need not be finite. */
double outer_function_slope(const struct outer_function *outer, const double *row);
