/* Conditions on a simulation's values and outputs: comparisons, joined by `and` and `or`. */
#pragma once

#include "common/problem/pieces.h"

struct clause;

struct constraint {
    char *text;
    bool screen;  /* it needs no output */
    bool implied; /* by a key in [parameters] */
    struct clause *clause;
    struct pieces pieces;
};

struct constraints {
    size_t count, capacity;
    struct constraint *items;
    size_t n_output_pieces, n_screen_pieces;
};

/* Both halves of "a <= b <= c", and of "a < 1 and b < 2", become constraints of their own. */
bool constraints_add(struct constraints *constraints, const char *text, const struct scope *scope,
                     struct error *error);
/* The same for one inequality that is implied, and may be passed by `slack`. */
bool constraints_imply(struct constraints *constraints, const char *text, double slack,
                       const struct scope *scope, struct error *error);
void constraints_free(struct constraints *constraints);
/* Whether any of them uses this one of the scope's names. */
bool constraints_use(const struct constraints *constraints, size_t name);

/* At most 0 where it holds, and finite for a screen. `row` is in the scope's order. */
double constraint_excess(const struct constraint *constraint, const double *row);
size_t constraint_count_pieces(const struct constraint *constraint);
/* Writes the excesses of its smooth pieces, of which `excess` is the largest, and returns the place
 * after them. */
double *constraint_write_pieces(const struct constraint *constraint, const double *row,
                                double excess, double *excesses);
