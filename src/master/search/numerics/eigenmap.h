/* The Laplacian eigenmap (Belkin and Niyogi 2003): coordinates in which points are close if the
 * graph of nearest neighbours joins them well, whatever the shape of their cluster. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Fills count x vectors coordinates with the lowest solutions of (D - A) v = lambda D v, leaving
 * out the constant one. `neighbours` and `vectors` are below `count`. The solver is dense, so that
 * it misses none of a split graph's equal eigenvalues: keep the count to a few hundred. */
bool eigenmap_embed(size_t count, size_t dim, const double *points, size_t neighbours,
                    size_t vectors, double *coordinates);
