/* Takes the kinks out of a formula. Where abs, max and min stand in a sum with weights of the right
 * sign, it equals a sum over groups of the largest of each group's smooth pieces:
 *
 *     x + 2 * abs(e) - min(a, b)  =  x  +  max(2 e, -2 e)  +  max(-a, -b)
 *
 * A weight may use fixed values, if it has the same sign in every context. */
#pragma once

#include "common/problem/scope.h"

/* A count of 0 means that the formula is best left whole. */
struct pieces {
    size_t count;
    struct formula **formulas;
    size_t *groups; /* of each, ascending from 0 */
};

/* Of the formula, or with `negate` of minus it. */
struct pieces pieces_of_sum(const struct scope *scope, const struct formula *formula, bool negate);
/* The same in a single group. */
struct pieces pieces_of_maximum(const struct scope *scope, const struct formula *formula);
void pieces_free(struct pieces *pieces);

/* Fills `count` values. One that is not finite, like log(0) in max(log(x), 1), takes the value of
 * its group's largest. */
void pieces_evaluate(const struct pieces *pieces, const double *row, double *values);

/* The sum of the magnitudes of what the formula adds up, to which its rounding error is
 * proportional. NULL if that is too long. */
struct formula *pieces_magnitude(const struct formula *formula);
