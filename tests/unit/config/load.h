/* Loads configs from text, on a stand-in for the back ends. It reads `outputs`, `program` and
 * `timeout`, and its model gives the parameter "stiffness" a range, a start and a unit. */
#pragma once

#include "check.h"
#include "common/config/config.h"

#include <string.h>

/* The last two tables of a config with a parameter x. */
#define SIMULATOR "[simulator]\noutputs = ['a', 'b']\n"
#define TAIL SIMULATOR "[objective]\nminimize = 'a'\n"
#define X "[parameters]\nx = { min = 0, max = 1 }\n"

#define assert_mentions(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                       \
    } while (0)

/* `override` may be NULL. */
struct config *try_load(const char *text, const char *override, struct error *error);
struct config *load(const char *text, const char *override);
void assert_refused(const char *text, const char *override, const char *message);
/* `start`, then `middle` so many times, then `end`. The caller frees it. */
char *repeated(const char *start, const char *middle, size_t times, const char *end);
