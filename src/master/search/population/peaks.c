#include "master/search/population/peaks.h"

#include "common/base/memory.h"
#include "master/search/cluster/nearest_better.h"
#include "master/search/numerics/linalg.h"

/* A twin is this close in the unit cube, and ten times closer than any better member. */
#define TWIN_DISTANCE 1e-3

static void settle_twins(struct pool *pool, const struct better_edge *edges, double tolerance) {
    for (size_t i = 1; i < pool->count; i++) {
        struct member *parent = &pool->members[edges[i].parent];
        if (edges[i].length < fmin(TWIN_DISTANCE, edges[edges[i].parent].length / 10) &&
            parent->reward - pool->members[i].reward <= tolerance)
            parent->settled = true;
    }
}

/* By chance, a sparse spot on a slope has a long edge too, but few worse points inside it. */
static bool overlooks_neighbours(const struct pool *pool, size_t index, double radius) {
    size_t inside = 0;
    for (size_t i = index + 1; i < pool->count; i++)
        inside += vector_distance2(pool->dim, pool_point(pool, index), pool_point(pool, i)) <
                  radius * radius;
    return (double)inside >= fmin(4 * (double)pool->dim + 4, (double)pool->count / 20);
}

size_t peaks_find(const struct pool *population, double tolerance, struct optimum **optima) {
    struct pool pool = {.dim = population->dim};
    pool_add_scored(&pool, population);
    pool_keep_best(&pool, PEAKS_MAX_MEMBERS);
    struct better_edge *edges = NEW(struct better_edge, pool.count);
    nearest_better_edges(pool.count, pool.dim, pool.points, edges);
    settle_twins(&pool, edges, tolerance);

    double cut = fmax(nearest_better_cut(pool.count, edges), TWIN_DISTANCE);
    *optima = NEW(struct optimum, pool.count);
    size_t count = 0;
    for (size_t i = 0; i < pool.count; i++) {
        const struct member *member = &pool.members[i];
        double length = edges[i].length;
        if (i == 0 || (member->settled && length > TWIN_DISTANCE) ||
            (length > cut && overlooks_neighbours(&pool, i, length)))
            (*optima)[count++] = (struct optimum){.row = member->row,
                                                  .reward = member->reward,
                                                  .repeats = 1,
                                                  .cluster = NO_CLUSTER,
                                                  .converged = member->settled};
    }
    free(edges);
    pool_free(&pool);
    return count;
}
