/* The basins that `auto` reports as optima. */
#pragma once

#include "master/search/basins/registry.h"
#include "master/search/basins/shortlist.h"

/* The caller frees the list. */
size_t listing_optima(const struct atlas *atlas, struct optimum **optima);
