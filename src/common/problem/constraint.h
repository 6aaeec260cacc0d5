/* Inequalities between formulas of a simulation's values and outputs. */
#pragma once

#include "common/problem/formula.h"
#include "common/problem/space.h"

/* What an objective's formulas may name: the space's values, then the outputs. */
struct scope {
    const struct space *space;
    size_t n_names;
    const char **names;
};

/* Returns NULL on error. */
struct formula *scope_compile(const struct scope *scope, const char *text, struct error *error);

struct constraint {
    char *text;
    struct formula *lesser, *greater;
    bool strict;
    double scale; /* makes excesses in different units comparable */
};

struct constraints {
    size_t count, capacity;
    struct constraint *items;
};

/* Adds "a <= b", or both halves of "a <= b <= c", each to `screens` if it needs no output. */
bool constraints_add(struct constraints *constraints, struct constraints *screens, const char *text,
                     const struct scope *scope, struct error *error);
void constraints_free(struct constraints *constraints);

/* At most 0 where it holds. `row` is in the scope's order. */
double constraint_excess(const struct constraint *constraint, const double *row);
