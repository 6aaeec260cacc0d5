/* Numbers as people and simulators write them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The whole text, blanks around it aside, must be one decimal number. Fortran's 1.5D-03 and
 * 0.5771964-104 count, and so do nan and inf; asterisks, hexadecimal and trailing junk do not.
 * `decimal` is the decimal mark, '.' or ','. The text need not end with a NUL. */
bool number_parse(const char *text, size_t length, char decimal, double *value);

/* Digits that read back as exactly this number: 17, or the fewest if 15 will do. Use it in place,
 * as in printf("%s", number_format(x).text). */
struct number_text {
    char text[32];
};
struct number_text number_format(double value);
