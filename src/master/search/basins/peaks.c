#include "master/search/basins/peaks.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"
#include "master/search/starts/cluster/nearest_better.h"

/* Members closer than this in the unit cube share a peak. */
static const double close_distance = 1e-3;
/* A population that is gathering on one optimum falls into clumps by chance. They lie within this
 * share of the cube's diagonal. */
static const double gathered_share = 0.1;

enum { LOCAL_CROWD = 4 };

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

/* Two members can also meet on a slope, so below the best it takes a crowd. */
static bool has_settled(const struct pool *pool, size_t index, double edge, double tolerance) {
    const struct member *member = &pool->members[index];
    size_t crowd = member->reward >= pool->members[0].reward - tolerance ? 1 : LOCAL_CROWD;
    struct census close =
        take_census(pool, index, fmin(close_distance, edge / 10), member->reward - tolerance);
    return member->settled || (close.inside >= crowd && 2 * close.below < close.inside);
}

/* By chance, a sparse spot on a slope has a long edge too, but few worse points inside it. */
static bool stands_out(const struct pool *pool, size_t index, double edge) {
    size_t worse = take_census(pool, index, edge, pool->members[index].reward).below;
    return (double)worse >= fmin(4 * (double)pool->dim + 4, (double)pool->count / 20);
}

double distance_beyond_steps(const struct search_problem *problem, const double *point,
                             size_t count, const double *others) {
    size_t dim = problem->dim;
    double *low = NEW(double, 2 * dim), *high = low + dim, least = INFINITY;
    for (size_t j = 0; j < dim; j++) {
        const struct axis *axis = &problem->axes[j];
        low[j] = axis->step > 0 ? domain_neighbour(axis, point[j], -1) : point[j];
        high[j] = axis->step > 0 ? domain_neighbour(axis, point[j], 1) : point[j];
    }
    for (const double *other = others; other < others + count * dim; other += dim) {
        double sum = 0;
        for (size_t j = 0; j < dim; j++) {
            double excess = other[j] - clamp(other[j], low[j], high[j]);
            sum += excess * excess;
        }
        least = fmin(least, sum);
    }
    free(low);
    return sqrt(least);
}

size_t peaks_find(const struct search_core *core, const struct pool *population, enum habit habit,
                  struct optimum **optima) {
    struct reward_scale scale = core_reward_scale(core);
    struct pool pool = {.dim = population->dim};
    pool_add_scored(&pool, population);
    pool_keep_best(&pool, PEAKS_MAX_MEMBERS);
    struct better_edge *edges = NEW(struct better_edge, pool.count);
    nearest_better_edges(pool.count, pool.dim, pool.points, edges);
    double cut = nearest_better_cut(pool.count, edges);
    double least_edge = cut / 2;
    if (habit == HABIT_GATHERS)
        least_edge = fmax(least_edge, gathered_share * sqrt((double)pool.dim));
    *optima = NEW(struct optimum, pool.count);
    size_t count = 0;
    for (size_t i = 0; i < pool.count; i++) {
        const struct member *member = &pool.members[i];
        /* It ties with the typical point, so they lie on one plateau. */
        bool flat = fabs(member->reward - scale.median) <= scale.tolerance;
        if (edges[i].length < close_distance || (flat && i > 0))
            continue;
        bool converged =
            habit != HABIT_SCATTERS && has_settled(&pool, i, edges[i].length, scale.tolerance);
        if (!converged && edges[i].length <= cut)
            continue;
        double edge = distance_beyond_steps(&core->problem, pool_point(&pool, i), i, pool.points);
        if (i == 0 || (converged ? edge > 10 * close_distance
                                 : edge > least_edge && stands_out(&pool, i, edge)))
            (*optima)[count++] =
                (struct optimum){member->row,           member->reward,         .repeats = 1,
                                 .cluster = NO_CLUSTER, .converged = converged, .flat = flat};
    }
    free(edges);
    pool_free(&pool);
    return count;
}
