/* What every view of the optima says about them. */
#pragma once

#include "common/archive/archive.h"

/* Where a context's optima are among the findings. */
struct optima_span {
    size_t first, count;
};
struct optima_span optima_of_context(const struct archive_findings *findings, size_t context);
/* From 1, within its context. */
size_t optima_rank(const struct archive_findings *findings, size_t index);

/* Whether its repeats differed, in the objective or in a constraint. */
bool optima_is_noisy(const struct archive_optimum *optimum);

/* "minimize jerk + 10 * shift_time", for the caller to free. */
char *optima_goal(const struct archive_problem *problem);
/* The value, or the text of a choice, for the caller to free. */
char *optima_value_text(const struct parameter *parameter, double value);
/* How much better than the start point's an objective is. NaN if the start has no result. */
double optima_gain(const struct archive *archive, size_t start_sample, double objective);
