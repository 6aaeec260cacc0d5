#include "master/planning/map/graph.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

static const double map_spacing = 3;
/* Contexts that nothing else tells apart are lined up in their order. */
static const double order_spacing = 1e-6;

/* Adds a coordinate in which the column's distinct values are on average `spacing` apart, unless
 * it has only one or lacks some. The places are by coordinate so far. */
static void add_coordinate(struct graph *graph, const double *column, size_t stride,
                           double spacing) {
    size_t count = graph->count, gaps = 0;
    double *sorted = NEW(double, count);
    bool whole = true;
    for (size_t c = 0; c < count; c++)
        whole &= isfinite(sorted[c] = column[c * stride]);
    if (whole)
        values_quantile(count, sorted, 0);
    for (size_t c = 1; whole && c < count; c++)
        gaps += sorted[c] != sorted[c - 1];
    if (gaps) {
        graph->places =
            memory_resize(graph->places, ++graph->n_coordinates * count, sizeof(double));
        for (size_t c = 0; c < count; c++)
            graph->places[(graph->n_coordinates - 1) * count + c] =
                (column[c * stride] - sorted[0]) / (sorted[count - 1] - sorted[0]) * spacing *
                (double)gaps;
    }
    free(sorted);
}

/* Returns how many of the coordinates are interpolated. They come first. */
static size_t add_coordinates(struct graph *graph, const struct archive_problem *problem) {
    const struct space *space = &problem->space;
    for (size_t i = 0; i < space->n_values; i++)
        if (space_is_coordinate(space, i))
            add_coordinate(graph, space->fixed + i, space->n_values, 1);
    size_t width = graph->n_coordinates ? 0 : problem->target_names.count;
    for (size_t t = 0; t < width; t++)
        add_coordinate(graph, problem->targets + t, width, 1);
    double *order = NEW(double, graph->count);
    for (size_t c = 0; c < graph->count; c++)
        order[c] = (double)c;
    add_coordinate(graph, order, 1, order_spacing);
    free(order);
    size_t interpolated = graph->n_coordinates;
    for (size_t i = 0; i < space->n_values; i++)
        if (space->parameters[i].separates)
            add_coordinate(graph, space->fixed + i, space->n_values, map_spacing);
    return interpolated;
}

static void transpose_places(struct graph *graph) {
    double *places = NEW(double, graph->count * graph->n_coordinates);
    for (size_t c = 0; c < graph->count; c++)
        for (size_t k = 0; k < graph->n_coordinates; k++)
            places[c * graph->n_coordinates + k] = graph->places[k * graph->count + c];
    free(graph->places);
    graph->places = places;
}

static double distance2(const struct graph *graph, size_t context, size_t other) {
    return vector_distance2(graph->n_coordinates, graph_place(graph, context),
                            graph_place(graph, other));
}

double graph_distance(const struct graph *graph, size_t context, size_t other) {
    return sqrt(distance2(graph, context, other));
}

/* Scattered contexts have as many levels as there are contexts, and so lie too far apart. */
static void normalize(struct graph *graph, size_t interpolated) {
    double *gaps = NEW(double, graph->count);
    size_t count = 0;
    for (size_t c = 0; c < graph->count; c++) {
        double least = INFINITY;
        for (size_t other = 0; other < graph->count; other++)
            if (other != c && graph_same_map(graph, c, other))
                least = fmin(least, distance2(graph, c, other));
        if (isfinite(least))
            gaps[count++] = sqrt(least);
    }
    double typical = count ? values_quantile(count, gaps, 0.5) : 1;
    for (size_t i = 0; i < graph->count * graph->n_coordinates; i++)
        graph->places[i] /= i % graph->n_coordinates < interpolated ? typical : 1;
    free(gaps);
}

/* Takes the nearest context, drops all that are nearer to it than to this one, and so on. That
 * includes the relative neighbourhood graph, which is connected and on a grid follows the axes. */
static void find_neighbours(struct graph *graph, size_t context, size_t *left) {
    struct graph_node *node = &graph->nodes[context];
    size_t count = 0;
    for (size_t other = 0; other < graph->count; other++)
        if (other != context)
            left[count++] = other;
    while (count && node->n_neighbours < MOST_NEIGHBOURS) {
        size_t nearest = left[0], kept = 0;
        double least = INFINITY;
        for (size_t i = 0; i < count; i++)
            if (distance2(graph, context, left[i]) < least)
                least = distance2(graph, context, nearest = left[i]);
        node->neighbours[node->n_neighbours++] = nearest;
        for (size_t i = 0; i < count; i++)
            if (distance2(graph, nearest, left[i]) > distance2(graph, context, left[i]) ||
                (graph_same_map(graph, context, left[i]) &&
                 !graph_same_map(graph, context, nearest)))
                left[kept++] = left[i];
        count = kept;
    }
}

struct graph graph_make(const struct archive_problem *problem) {
    const struct space *space = &problem->space;
    struct graph graph = {space->n_contexts, .nodes = NEW(struct graph_node, space->n_contexts)};
    for (size_t c = 0; c < graph.count; c++)
        while (!space_same_map(space, c, graph.nodes[c].map))
            graph.nodes[c].map++;
    size_t interpolated = add_coordinates(&graph, problem), *left = NEW(size_t, graph.count);
    transpose_places(&graph);
    normalize(&graph, interpolated);
    for (size_t c = 0; c < graph.count; c++)
        find_neighbours(&graph, c, left);
    free(left);
    return graph;
}

void graph_free(struct graph *graph) {
    free(graph->places);
    free(graph->nodes);
}

size_t graph_centre(const struct graph *graph) {
    size_t width = graph->n_coordinates, centre = 0;
    double *mean = NEW(double, width);
    for (size_t c = 0; c < graph->count; c++)
        vector_add(width, mean, 1 / (double)graph->count, graph_place(graph, c));
    for (size_t c = 1; c < graph->count; c++)
        if (vector_distance2(width, mean, graph_place(graph, c)) <
            vector_distance2(width, mean, graph_place(graph, centre)) - 1e-3)
            centre = c;
    free(mean);
    return centre;
}
