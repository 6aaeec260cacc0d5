/* The basins that `auto` reports as optima. */
#pragma once

#include "master/search/auto/atlas.h"
#include "master/search/shortlist.h"

/* The caller frees the list. */
size_t listing_optima(const struct atlas *atlas, struct optimum **optima);
