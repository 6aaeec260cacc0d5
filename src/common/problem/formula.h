/* Arithmetic on named numbers, as users write it in configs and filters. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

#define FORMULA_MAX_LENGTH 10000

struct formula;

/* Names may hold any character, as in `body.v[2]` or `der(x)`. Comparisons and `&&`, `||` give
 * 1 or 0. Returns NULL with a usage error that quotes the faulty part. */
struct formula *formula_compile(const char *text, size_t n_names, const char *const *names,
                                struct error *error);
void formula_free(struct formula *formula);

/* `values` is in the order of the names. NaN if any value that the formula uses is NaN. */
double formula_evaluate(struct formula *formula, const double *values);
/* Whether it uses any of the names from `first` up to, but not including, `end`. */
bool formula_uses(const struct formula *formula, size_t first, size_t end);
