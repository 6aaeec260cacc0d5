/* Help with a misspelt name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether `word` is `name` with a slip of the keys, such as vv for v. Pairs that are common as
 * names of their own, such as x and y or v0 and v, do not count. */
bool suggest_is_slip(const char *word, const char *name);

/* The name that `word` most likely meant, or NULL if none is close. */
const char *suggest_nearest(const char *word, size_t n_names, const char *const *names);

/* `did you mean "gain"?` if a name is close, else `use one of a, b, c`. */
struct suggestion {
    char text[512];
};
struct suggestion suggest(const char *word, size_t n_names, const char *const *names);
