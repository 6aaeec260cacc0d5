/* Picks good points that are far apart from stored samples, where no search has listed optima:
 * under another objective, or in a run that was killed before its first checkpoint. */
#pragma once

#include "common/archive/archive.h"

enum { DISTINCT_DEFAULT_COUNT = 20 };

/* Replaces each context's optima by at most `most` such points, none marked as converged. */
void distinct_replace(struct archive *archive, const struct search_options *options, size_t most);
/* Whether a context has feasible samples and no optimum. */
bool distinct_needed(const struct archive *archive);
/* Gives points to those contexts only. Both need the archive read in full. */
void distinct_fill(struct archive *archive, const struct search_options *options);
