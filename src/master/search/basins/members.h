/* A flat region is listed by a well-spread handful of its members. */
#pragma once

#include "master/search/basins/regions.h"
#include "master/search/basins/sameness.h"

/* Marks the claims that lie in regions and keeps a handful of them. Returns how many are left. */
size_t members_thin(const struct registry *registry, size_t count, struct claim *claims);
