#include "master/search/population/peaks.h"

#include "common/base/memory.h"
#include "master/search/cluster/nearest_better.h"
#include "master/search/numerics/linalg.h"

/* Members closer than this in the unit cube share a peak. */
static const double close_distance = 1e-3;

/* How many later members lie within the radius, and how many of them fall below `level`. */
struct census {
    size_t inside, below;
};

static struct census take_census(const struct pool *pool, size_t index, double radius,
                                 double level) {
    struct census census = {0};
    for (size_t i = index + 1; i < pool->count; i++) {
        double gap2 = vector_distance2(pool->dim, pool_point(pool, index), pool_point(pool, i));
        if (gap2 > 0 && gap2 < radius * radius) {
            census.inside++;
            census.below += pool->members[i].violation > 0 || pool->members[i].reward < level;
        }
    }
    return census;
}

static bool has_settled(const struct pool *pool, size_t index, double edge, double tolerance) {
    const struct member *member = &pool->members[index];
    struct census close =
        take_census(pool, index, fmin(close_distance, edge / 10), member->reward - tolerance);
    return member->settled || (close.inside > 0 && 2 * close.below < close.inside);
}

/* By chance, a sparse spot on a slope has a long edge too, but few worse points inside it. */
static bool stands_out(const struct pool *pool, size_t index, double edge) {
    size_t worse = take_census(pool, index, edge, pool->members[index].reward).below;
    return (double)worse >= fmin(4 * (double)pool->dim + 4, (double)pool->count / 20);
}

size_t peaks_find(const struct pool *population, double tolerance, struct optimum **optima) {
    struct pool pool = {.dim = population->dim};
    pool_add_scored(&pool, population);
    pool_keep_best(&pool, PEAKS_MAX_MEMBERS);
    struct better_edge *edges = NEW(struct better_edge, pool.count);
    nearest_better_edges(pool.count, pool.dim, pool.points, edges);
    double cut = nearest_better_cut(pool.count, edges);
    *optima = NEW(struct optimum, pool.count);
    size_t count = 0;
    for (size_t i = 0; i < pool.count; i++) {
        const struct member *member = &pool.members[i];
        double edge = edges[i].length;
        if (edge < close_distance)
            continue;
        bool converged = tolerance > 0 && has_settled(&pool, i, edge, tolerance);
        if (i == 0 || converged || (edge > cut && stands_out(&pool, i, edge)))
            (*optima)[count++] = (struct optimum){member->row, member->reward, .repeats = 1,
                                                  .cluster = NO_CLUSTER, .converged = converged};
    }
    free(edges);
    pool_free(&pool);
    return count;
}
