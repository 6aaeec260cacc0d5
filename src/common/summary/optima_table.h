/* The ranked optima as people read them, at the end of a run and in `mmopt optima`. */
#pragma once

#include "common/archive/archive.h"

#include <stdio.h>

/* The head of the list, with a hint on how to see the rest. */
void optima_print(const struct archive *archive, FILE *stream);

struct optima_selection {
    const bool *contexts; /* which to print; NULL for all */
    const bool *optima;   /* likewise */
    size_t most;          /* optima listed for a context */
    bool all_values;      /* a long list gives every optimum's values, not just the best ones' */
    bool unrefined;       /* the search had another objective, so convergence does not apply */
};

void optima_print_selection(const struct archive *archive, const struct optima_selection *selection,
                            FILE *stream);
