/* Tells units from other words. No value is ever converted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum unit_guess {
    UNIT_NO,
    UNIT_PERHAPS, /* a symbol such as "s" or "kPa", which could be a name too */
    UNIT_SURELY,  /* in brackets, or such as "m/s" or "%" */
};
enum unit_guess unit_guess(const char *word, size_t length);

/* The seconds in the unit of time that the text is or ends with, as in "time [ms]"; 0 if none. */
double unit_seconds(const char *text);
/* Whether the two, in brackets or bare, are one unit with different prefixes, as "[kW]" and "W"
 * are. Other differences may be mere spelling. */
bool unit_differs_in_prefix(const char *a, const char *b);
