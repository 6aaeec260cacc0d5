#include "master/search/core/pool.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* Only a damaged checkpoint has more. */
static const double most_log_density = 1e7;

struct individual individual_at(const struct history *history, size_t row) {
    return row == NO_ROW
               ? NO_INDIVIDUAL
               : (struct individual){history->rewards[row], history->violations[row], .row = row};
}

/* Its result comes from the history. */
void individual_transfer(struct individual *individual, const struct history *history,
                         struct codec *codec) {
    codec_optional_index(codec, &individual->row, history->count);
    double log_density = individual->log_density;
    CODEC_VALUE(codec, log_density);
    codec_require(codec, fabs(log_density) < most_log_density);
    if (codec->loading) {
        *individual = individual_at(history, individual->row);
        individual->log_density = log_density;
    }
}

void pool_free(struct pool *pool) {
    free(pool->points);
    free(pool->individuals);
    *pool = (struct pool){.dim = pool->dim};
}

static void reserve(struct pool *pool, size_t count) {
    if (pool->points && count <= pool->capacity)
        return;
    RESERVE(pool->individuals, pool->capacity, count);
    pool->points = memory_resize(pool->points, pool->capacity, pool->dim * sizeof(double));
}

void pool_set(struct pool *pool, size_t index, const double *point, struct individual individual) {
    memmove(pool_point(pool, index), point, pool->dim * sizeof *point);
    pool->individuals[index] = individual;
}

void pool_add(struct pool *pool, const double *point, struct individual individual) {
    reserve(pool, pool->count + 1);
    pool_set(pool, pool->count++, point, individual);
}

struct individual *pool_add_row(struct pool *pool, const struct history *history, size_t row) {
    if (!row_succeeded(history, row))
        return NULL;
    pool_add(pool, history_point(history, row), individual_at(history, row));
    return &pool->individuals[pool->count - 1];
}

void pool_add_scored(struct pool *pool, const struct pool *other) {
    for (size_t i = 0; i < other->count; i++)
        if (individual_scored(&other->individuals[i]))
            pool_add(pool, pool_point(other, i), other->individuals[i]);
}

static int compare_individuals(const void *left, const void *right, void *context) {
    const struct individual *individuals = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (individual_better(&individuals[a], &individuals[b]))
        return -1;
    return individual_better(&individuals[b], &individuals[a]) ? 1 : (a > b) - (a < b);
}

void pool_keep_best(struct pool *pool, size_t limit) {
    size_t *order = NEW(size_t, pool->count);
    for (size_t i = 0; i < pool->count; i++)
        order[i] = i;
    qsort_r(order, pool->count, sizeof *order, compare_individuals, pool->individuals);
    struct pool kept = {.dim = pool->dim};
    for (size_t i = 0; i < limit && i < pool->count; i++)
        pool_add(&kept, pool_point(pool, order[i]), pool->individuals[order[i]]);
    pool_free(pool);
    *pool = kept;
    free(order);
}

size_t pool_nearest(const struct pool *pool, const double *point, size_t except, double *distance) {
    return points_nearest(pool->count, pool->dim, pool->points, point, except, distance);
}

void pool_transfer(struct pool *pool, const struct history *history, struct codec *codec) {
    codec_length(codec, &pool->count, (pool->dim + 2) * sizeof(double));
    reserve(pool, pool->count);
    codec_doubles(codec, pool->points, pool->count * pool->dim);
    for (size_t i = 0; i < pool->count; i++)
        individual_transfer(&pool->individuals[i], history, codec);
}
