/* Nearest-better clustering (Preuss 2015): each point joins the nearest point that is better, and
 * the long edges are cut, as they cross from one basin to another. Takes count^2 x dim steps. */
#pragma once

#include <stddef.h>

struct better_edge {
    size_t parent; /* the nearest earlier point; the first point is its own parent */
    double length; /* infinite for the first point */
};

/* The points are sorted best first. */
void nearest_better_edges(size_t count, size_t dim, const double *points,
                          struct better_edge *edges);
/* The length past which an edge is cut: twice the mean. */
double nearest_better_cut(size_t count, const struct better_edge *edges);
