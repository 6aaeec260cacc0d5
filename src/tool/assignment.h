/* A NAME=VALUE on the command line. */
#pragma once

#include "common/problem/space.h"

struct assignment {
    size_t value;     /* the name's place in the space */
    const char *text; /* within the operand */
};

/* Fails unless the space has the name. `given` has a flag for each value, which refuses repeats.
 * `kind` is what the message calls an unknown name. */
bool assignment_read(const struct space *space, const char *operand, const char *kind, bool *given,
                     struct assignment *assignment, struct error *error);
