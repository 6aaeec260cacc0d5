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

/* Where a context's optima are among the findings. */
struct optima_span {
    size_t first, count;
};
struct optima_span optima_of_context(const struct archive_findings *findings, size_t context);
/* From 1, within its context. */
size_t optima_rank(const struct archive_findings *findings, size_t index);

/* "minimize jerk + 10 * shift_time", for the caller to free. */
char *optima_goal(const struct archive_problem *problem);
/* The value, or the text of a choice, for the caller to free. */
char *optima_value_text(const struct parameter *parameter, double value);
/* How much better than the start point's an objective is. NaN if the start has no result. */
double optima_gain(const struct archive *archive, size_t start_sample, double objective);
