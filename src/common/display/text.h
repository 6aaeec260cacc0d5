/* Text for a terminal or a log. Names, units and simulator messages may hold anything, so control
 * characters, direction overrides and bytes that are not UTF-8 are shown as \xNN. */
#pragma once

#include <stdio.h>

/* Like fprintf. Line breaks and tabs pass. */
void text_print(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The text on one line, as valid UTF-8. The caller frees it. */
char *text_line(const char *text);
/* The terminal columns that a text from text_line takes. */
size_t text_width(const char *line);
/* The terminal's width, or 100 for a file or a pipe. $COLUMNS overrides both. */
size_t text_columns(FILE *stream);
/* "s" unless the count is 1. */
const char *text_plural(size_t count);

/* Returned by value, so that `text_duration(seconds).text` can be an argument of printf. */
struct short_text {
    char text[32];
};
/* Six significant digits, or all of a whole number; "-" for NaN. */
struct short_text text_number(double value);
/* "350 us", "12.5 s", "3m20s", "11h30m", "2d04h". */
struct short_text text_duration(double seconds);
