/* Finds one number in a simulator's text: in a span of it, in JSON, or by a pattern. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <jansson.h>
#include <pcre2.h>

struct span {
    const char *text; /* NULL if nothing was found */
    size_t length;
};

/* Without the blanks around it, or any of the `marks` at its end. */
struct span span_trimmed(const char *text, const char *end, const char *marks);

/* The span must be one number, which `unit` may follow. `decimal` is '.' or ','. */
bool reading_number(struct span span, const char *unit, char decimal, double *value,
                    struct error *error);

/* The whole text, or else the last object that starts a line. NaN and Infinity become null.
 * Returns NULL if there is none; release with json_decref. */
json_t *reading_json_parse(const char *text, struct error *error);
/* `path` is like "stages[2].gain"; [-1] is the last item. Null gives NaN. */
bool reading_json(json_t *root, const char *path, double *value, struct error *error);

/* The pattern needs a group for the number. ^ and $ match at each line. NULL on error. */
pcre2_code *reading_pattern_compile(const char *pattern, struct error *error);
/* The first group of the last match. Fails if the group cuts a number short. */
bool reading_pattern(const pcre2_code *pattern, const char *text, size_t size, struct span *found,
                     struct error *error);
