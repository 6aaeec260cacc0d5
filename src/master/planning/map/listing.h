/* The optima of a map: the members of its wanted branches, and whatever else a search lists. */
#pragma once

#include "master/planning/map/map.h"

struct map_optimum {
    struct optimum optimum;
    size_t context;
    size_t branch;  /* the map's own, or NO_BRANCH for an optimum that stands alone */
    int32_t number; /* of its branch, from 1 within its map */
};

struct map_listing {
    struct map_optimum *optima; /* by context, then best first */
    size_t n_optima;
    struct archive_check *checks;
    size_t n_checks;
};

/* Makes the branches keep the numbers that they have now, whatever is found later. */
void map_keep_numbers(struct map *map);
/* Unless `in_full` it has no checks or numbers. The caller frees both lists. */
struct map_listing map_list(const struct map *map, bool in_full);
