/* Nearest-better clustering (Preuss 2015): each point joins the nearest point that is better, and
 * the long edges are cut, as they cross from one basin to another. Takes count^2 x dim steps. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/starts/cluster/clusterer.h"

void nearest_better_edges(size_t count, size_t dim, const double *points,
                          struct better_edge *edges) {
    for (size_t i = 0; i < count; i++)
        edges[i].parent =
            points_nearest(i, dim, points, points + i * dim, SIZE_MAX, &edges[i].length);
}

double nearest_better_cut(size_t count, const struct better_edge *edges) {
    double sum = 0;
    for (size_t i = 1; i < count; i++)
        sum += edges[i].length;
    return count > 1 ? 2 * sum / (double)(count - 1) : 0;
}

static size_t count_longer(size_t count, const struct better_edge *edges, size_t index) {
    size_t longer = 0;
    for (size_t i = 0; i < count; i++)
        longer += edges[i].length > edges[index].length ||
                  (edges[i].length == edges[index].length && i < index);
    return longer;
}

/* Numbers the clusters from 0 in the order of their best points. Only the longest edges are cut if
 * there would be more than `max_clusters`. */
static void label_clusters(size_t count, const struct better_edge *edges, size_t max_clusters,
                           size_t *labels) {
    double cut = nearest_better_cut(count, edges);
    size_t clusters = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || (edges[i].length > cut && count_longer(count, edges, i) < max_clusters))
            labels[i] = clusters++;
        else
            labels[i] = labels[edges[i].parent];
    }
}

void cluster_by_nearest_better(const struct cluster_task *task, struct rng *rng, size_t *labels) {
    (void)rng;
    const struct weighted_points *data = &task->data;
    struct better_edge *edges = NEW(struct better_edge, data->count);
    nearest_better_edges(data->count, data->dim, data->points, edges);
    label_clusters(data->count, edges, task->max_clusters, labels);
    free(edges);
}
