/* Which contexts are neighbours. A context's place is its variables, or its targets if no variable
 * differs, scaled so that the nearest other context is typically 1 away. Maps lie further apart. */
#pragma once

#include "common/archive/archive.h"

enum { MOST_NEIGHBOURS = 12 };

struct graph_node {
    size_t map;                                       /* the first context of its map */
    size_t n_neighbours, neighbours[MOST_NEIGHBOURS]; /* nearest first */
};

struct graph {
    size_t count, n_coordinates;
    double *places; /* count x n_coordinates */
    struct graph_node *nodes;
};

struct graph graph_make(const struct archive_problem *problem);
void graph_free(struct graph *graph);

static inline const double *graph_place(const struct graph *graph, size_t context) {
    return graph->places + context * graph->n_coordinates;
}

static inline bool graph_same_map(const struct graph *graph, size_t context, size_t other) {
    return graph->nodes[context].map == graph->nodes[other].map;
}

double graph_distance(const struct graph *graph, size_t context, size_t other);
/* The context nearest to the mean of all. */
size_t graph_centre(const struct graph *graph);
