/* The functions and constants that formulas know. They replace muparser's own, whose pi has
 * 13 digits and whose min and max can hide a NaN. */
#pragma once

#include "common/text/suggest.h"

#include <stdbool.h>
#include <stddef.h>

/* When a result is a whole number. */
enum wholeness { WHOLE_BY_CHANCE, WHOLE_IF_ARGUMENTS_ARE, WHOLE_ALWAYS };

/* One of the three pointers is set, or else the constant. */
struct function {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
    double (*of_many)(const double *, int);
    double constant;
    enum wholeness wholeness;
};

/* Ends with an entry that has no name. */
extern const struct function functions[];

/* The function of this name if `call`, else the constant. NULL if there is none. */
const struct function *functions_find(const char *word, size_t length, bool call);
struct suggestion functions_suggest(const char *word);
