/* Takes the kinks out of a formula. Where abs, max and min stand in a sum with weights of the right
 * sign, it equals a sum over groups of the largest of each group's smooth pieces:
 *
 *     x + 2 * abs(e) - min(a, b)  =  x  +  max(2 e, -2 e)  +  max(-a, -b)
 *
 * A weight may use fixed values, if it has the same sign in every context.
 *
 * A monotonic function g of such a sum S is replaced, at each sample, by its tangent there. With n
 * groups, a piece t of S becomes g(S) / n + |g'(S)| (t - S / n). These still add up to g(S), are
 * finite where g(t) is not, and have the slope of g(t) where t leads its group or ties with it. */
#pragma once

#include "common/problem/outer_function.h"

/* A count of 0 means that the formula is best left whole. */
struct pieces {
    size_t count;
    struct formula **formulas;
    size_t *groups; /* of each, ascending from 0 */
    struct outer_function outer;
    struct formula *total; /* g(S), if there is an outer function */
};

/* Of the formula, or with `negate` of minus it. */
struct pieces pieces_of_sum(const struct scope *scope, const struct formula *formula, bool negate);
/* The same in a single group. */
struct pieces pieces_of_maximum(const struct scope *scope, const struct formula *formula);
/* Of weight * (formula - value)^2. None unless the formula's form shows that it is never below the
 * value. */
struct pieces pieces_of_miss(const struct scope *scope, const struct formula *formula, double value,
                             double weight);
void pieces_free(struct pieces *pieces);

/* Fills `count` values. One that is not finite, like log(0) in max(log(x), 1), takes the value of
 * its group's largest. */
void pieces_evaluate(const struct pieces *pieces, const double *row, double *values);

/* The sum of the magnitudes of what the formula adds up, to which its rounding error is
 * proportional. NULL if that is too long. */
struct formula *pieces_magnitude(const struct formula *formula);
