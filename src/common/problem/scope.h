/* The names that a config's formulas may use. */
#pragma once

#include "common/problem/formula.h"
#include "common/problem/space.h"

/* The space's values, then the outputs. A "row" has a number for each. */
struct scope {
    const struct space *space;
    size_t n_names;
    const char **names;
};

/* Borrows the space and the names. The caller frees the list `names`. */
struct scope scope_make(const struct space *space, size_t n_outputs, char *const *outputs);
/* Returns NULL on error. */
struct formula *scope_compile(const struct scope *scope, const char *text, struct error *error);
bool scope_needs_outputs(const struct scope *scope, const struct formula *formula);
