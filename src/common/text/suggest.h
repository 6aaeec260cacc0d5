/* Help with a misspelt name. */
#pragma once

#include <stddef.h>

/* The name that `word` most likely meant, or NULL if none is close. */
const char *suggest_nearest(const char *word, size_t n_names, const char *const *names);

/* `did you mean "gain"?` if a name is close, else `use one of a, b, c`. */
struct suggestion {
    char text[512];
};
struct suggestion suggest(const char *word, size_t n_names, const char *const *names);
