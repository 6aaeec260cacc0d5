/* What stands between double braces: a parameter or a formula of parameters, and a format. */
#pragma once

#include "common/problem/constraint.h"
#include "worker/backends/command/field.h"

struct placeholder {
    const struct parameter *parameter; /* a formula has one of its own, named by its text */
    struct formula *formula;           /* NULL for one of the space's parameters */
    struct field field;
};

/* Whether the text is the simulator's own: the numbers or quoted texts in a row of a matrix. */
bool placeholder_is_matrix_row(const char *text);

/* The scope's names are its space's values. Call placeholder_free even if this fails. */
bool placeholder_parse(struct placeholder *placeholder, const char *text, const struct scope *scope,
                       struct error *error);
void placeholder_free(struct placeholder *placeholder);

/* Whether it depends on any of the space's values from `first` up to, but not including, `end`. */
bool placeholder_uses(const struct placeholder *placeholder, const struct space *space,
                      size_t first, size_t end);
/* Fails on a formula that gives no finite number, and as field_write does. */
bool placeholder_write(const struct placeholder *placeholder, const struct space *space,
                       const double *values, FILE *stream, struct error *error);
