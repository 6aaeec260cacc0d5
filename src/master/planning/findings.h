/* Gathers what the searches have found, in the archive's terms. */
#pragma once

#include "master/planning/planner.h"

/* Release the result with archive_findings_free. */
struct archive_findings findings_gather(const struct planner *planner);
size_t findings_count_optima(const struct planner *planner);
/* The best feasible objective of a run without contexts, else NaN. */
double findings_best(const struct planner *planner);
