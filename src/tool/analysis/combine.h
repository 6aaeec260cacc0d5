/* Joins archives of one problem in memory. All must have been read in full. */
#pragma once

#include "common/archive/archive.h"

/* Adds the others' samples, clusters and optima to archives[0]. A simulation that is in several,
 * and an optimum that several runs found, is kept once. Returns how many samples were repeats. */
size_t combine_archives(size_t count, struct archive **archives,
                        const struct search_options *options);
