/* Finds the `name = value` pairs on a simulator's lines. */
#pragma once

#include "worker/backends/command/reading.h"

struct pair {
    struct span name, value;
    /* The name without its first word, if that could as well be the unit of the value before it, as
     * in "t = 1 s jerk = 2". Else its text is NULL. */
    struct span short_name;
};

struct pair_visitor {
    void (*visit)(void *context, const struct pair *pair);
    /* Whether the word is known to be a unit. May be NULL. */
    bool (*is_unit)(void *context, struct span word);
    void *context;
};

/* A name is all the words since the line's start, a comma, a wide gap or the last value. */
void pairs_visit(const char *text, const struct pair_visitor *visitor);
