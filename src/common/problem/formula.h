/* Arithmetic on named numbers, as users write it in configs and filters. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

#define FORMULA_MAX_LENGTH 10000

struct formula;
struct space;

/* Names may hold any character, as in `body.v[2]` or `der(x)`. Comparisons and `&&`, `||` give
 * 1 or 0. Returns NULL with a usage error that quotes the faulty part. */
struct formula *formula_compile(const char *text, size_t n_names, const char *const *names,
                                struct error *error);
/* The same where the first names are the space's values. Its text choices can be compared by their
 * text, as in `oil == "5W30"`, and are refused where their index is surely not meant. */
struct formula *formula_compile_over(const struct space *space, const char *text, size_t n_names,
                                     const char *const *names, struct error *error);
/* The same for a filter on the command line. A text needs no quotes, as in `oil != 5W30`, and never
 * stands for its index. */
struct formula *formula_compile_filter(const struct space *space, const char *text, size_t n_names,
                                       const char *const *names, struct error *error);
/* The formula without blanks, with one spelling for each operator and with "v<i>" for names. */
const char *formula_spelling(const struct formula *formula);
/* Which of the names the spelling calls "v<variable>". */
size_t formula_name_of(const struct formula *formula, size_t variable);
/* Compiles text that is put together from parts of a formula's spelling. NULL if it is too long. */
struct formula *formula_respell(const struct formula *formula, const char *spelling);
void formula_free(struct formula *formula);

/* Each operation is done in the order written and rounds as C's does on doubles. `values` is in the
 * order of the names. NaN if any value that the formula uses is NaN. */
double formula_evaluate(struct formula *formula, const double *values);
/* Whether it uses any of the names from `first` up to, but not including, `end`. */
bool formula_uses(const struct formula *formula, size_t first, size_t end);
/* The name that is all of the formula, or SIZE_MAX. */
size_t formula_sole_name(const struct formula *formula);
/* Whether its form makes it a whole number, given which of the names are: `2 * n + 1` or
 * `ceil(x / 3)`, but not `n / 2` or `1.0 * n`. */
bool formula_is_whole(const struct formula *formula, const bool *whole);
