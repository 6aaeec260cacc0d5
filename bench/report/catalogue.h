/* The source report's experiments. Each crosses some problems with some searches. */
#pragma once

#include "measures.h"

struct setting {
    const char *label;
    const char *overrides; /* see task_open */
};

struct experiment {
    const char *name;
    const char *config;
    const struct measure *measure;
    struct setting problems[6]; /* the list ends at a NULL label */
    const char *searches[16];   /* a method, then other keys of [search]; ends at NULL */
};

/* Ends with a NULL name. */
extern const struct experiment experiments[];
