/* Gives a map the branches of an earlier run, so that it only has to follow them further. */
#pragma once

#include "master/planning/map/map.h"

/* What has become of an old branch in one of today's maps. */
struct restored_branch {
    size_t old_map, map, branch;
    int32_t number;
};

struct restorer {
    struct map *map;
    const struct archive *old;
    bool same_limits; /* else the old optima may be none any more, and are polished again */
    struct restored_branch *branches;
    size_t count, capacity;
};

/* The map may be NULL, and then nothing is restored. */
struct restorer restorer_make(struct map *map, const struct archive *old,
                              const struct archive_problem *problem);
/* Takes the old optimum with this index for a context whose search has been told its sample, if
 * that has the same objective there. The point is in the axes' units. */
void restorer_add(struct restorer *restorer, size_t index, size_t context, const double *point,
                  double least_cost);
void restorer_finish(struct restorer *restorer);
