/* The optima that samples show by themselves, where no descent has gone on from them. */
#pragma once

#include "master/search/basins/sameness.h"

/* At most `most` feasible samples that stand out from their surroundings, best first. None is
 * marked converged, and each claims this reach. The caller frees the list. */
size_t peaks_find(const struct search_core *core, double reach, size_t most, struct claim **peaks);
/* The tolerance at a row whose solver is not at hand, from the slope to the samples nearby. */
double peaks_tolerance(const struct search_core *core, size_t row);
