/* A branch keeps its choices of text, so it ends where another choice is better. Then no branch
 * would span the cell between. So it has one more entry beyond its end: the best sample near its
 * guess that has its texts. No descent stays there, and the entry counts as unconverged. */
#pragma once

#include "master/planning/map/branches.h"

/* Whether a choice between texts is searched. */
bool overlap_applies(const struct space *space);
/* Whether two points of the cube agree in all such choices. */
bool overlap_same_texts(const struct space *space, const double *point, const double *other);
/* The branch that has such an entry thanks to this track, or NO_BRANCH. */
size_t overlap_branch(const struct branches *branches, size_t context, size_t track);
/* The branch's member in the context, or else such an entry. With neither, its row is NO_ROW. */
struct optimum overlap_entry(const struct branches *branches, size_t branch, size_t context);
