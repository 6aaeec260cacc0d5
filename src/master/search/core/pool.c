#include "master/search/core/pool.h"

#include "common/base/memory.h"
#include "master/search/numerics/linalg.h"

struct member member_of(const struct outcome *outcome, double log_density) {
    return (struct member){.reward = outcome->reward,
                           .violation = outcome->violation,
                           .log_density = log_density,
                           .row = outcome->row};
}

void member_transfer(struct member *member, struct codec *codec, const struct history *history) {
    CODEC_VALUE(codec, member->reward);
    CODEC_VALUE(codec, member->violation);
    CODEC_VALUE(codec, member->log_density);
    CODEC_VALUE(codec, member->row);
    codec_flag(codec, &member->settled);
    size_t row = member->row;
    bool true_to_history =
        row == NO_ROW ? member->violation > 0
                      : row < history->count && member->violation == history->violations[row] &&
                            (!member_scored(member) || member->reward == history->rewards[row]);
    if (!codec_require(codec, true_to_history && fabs(member->log_density) < 1e7))
        *member = NO_MEMBER;
}

uint32_t density_pack(double log_density) {
    return (uint32_t)(clamp(log_density / 1024, -1000, 1000) * 0x1p21 + 0x1p31);
}

double density_unpack(uint64_t tag) {
    return ((double)(uint32_t)tag - 0x1p31) / 0x1p21 * 1024;
}

void pool_free(struct pool *pool) {
    free(pool->points);
    free(pool->members);
    *pool = (struct pool){.dim = pool->dim};
}

static void reserve(struct pool *pool, size_t count) {
    if (pool->points && count <= pool->capacity)
        return;
    RESERVE(pool->members, pool->capacity, count);
    pool->points = memory_resize(pool->points, pool->capacity, pool->dim * sizeof(double));
}

void pool_set(struct pool *pool, size_t index, const double *point, struct member member) {
    vector_copy(pool->dim, pool_point(pool, index), point);
    pool->members[index] = member;
}

void pool_add(struct pool *pool, const double *point, struct member member) {
    reserve(pool, pool->count + 1);
    pool_set(pool, pool->count++, point, member);
}

void pool_add_scored(struct pool *pool, const struct pool *other) {
    for (size_t i = 0; i < other->count; i++)
        if (member_scored(&other->members[i]))
            pool_add(pool, pool_point(other, i), other->members[i]);
}

void pool_select(struct pool *pool, size_t count, const size_t *indices) {
    struct pool kept = {.dim = pool->dim};
    reserve(&kept, pool->capacity);
    for (size_t i = 0; i < count; i++)
        pool_add(&kept, pool_point(pool, indices[i]), pool->members[indices[i]]);
    pool_free(pool);
    *pool = kept;
}

static int compare_members(const void *left, const void *right, void *context) {
    const struct member *members = context;
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    if (member_better(&members[a], &members[b]))
        return -1;
    return member_better(&members[b], &members[a]) ? 1 : (a > b) - (a < b);
}

void pool_keep_best(struct pool *pool, size_t limit) {
    size_t *order = NEW(size_t, pool->count);
    for (size_t i = 0; i < pool->count; i++)
        order[i] = i;
    qsort_r(order, pool->count, sizeof *order, compare_members, pool->members);
    pool_select(pool, limit < pool->count ? limit : pool->count, order);
    free(order);
}

size_t pool_nearest(const struct pool *pool, const double *point, size_t except, double *distance) {
    size_t nearest = except == 0 ? 1 : 0;
    double least = INFINITY;
    for (size_t i = 0; i < pool->count; i++) {
        double squared = vector_distance2(pool->dim, point, pool_point(pool, i));
        if (squared < least && i != except) {
            least = squared;
            nearest = i;
        }
    }
    *distance = sqrt(least);
    return nearest;
}

double *pool_scores(const struct pool *pool) {
    double highest = -INFINITY;
    double lowest = INFINITY;
    double worst_violation = 0;
    for (size_t i = 0; i < pool->count; i++) {
        const struct member *member = &pool->members[i];
        if (member->violation == 0) {
            /* Halved, so that the range cannot overflow. */
            highest = fmax(highest, member->reward / 2);
            lowest = fmin(lowest, member->reward / 2);
        } else if (isfinite(member->violation)) {
            worst_violation = fmax(worst_violation, member->violation);
        }
    }
    double *scores = NEW(double, pool->count);
    for (size_t i = 0; i < pool->count; i++) {
        const struct member *member = &pool->members[i];
        if (!isfinite(member->violation))
            scores[i] = -INFINITY;
        else if (member->violation > 0)
            scores[i] = -1 - member->violation / worst_violation;
        else if (highest > lowest)
            scores[i] = (member->reward / 2 - highest) / (highest - lowest);
    }
    return scores;
}

void pool_transfer(struct pool *pool, struct codec *codec, const struct history *history) {
    codec_length(codec, &pool->count, (pool->dim + 4) * sizeof(double));
    reserve(pool, pool->count);
    codec_doubles(codec, pool->points, pool->count * pool->dim);
    for (size_t i = 0; i < pool->count; i++)
        member_transfer(&pool->members[i], codec, history);
}
