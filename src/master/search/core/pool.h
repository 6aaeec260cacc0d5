/* A set of points with their results: a population, a batch or a training set. */
#pragma once

#include "master/search/core/batch.h"

struct individual {
    double reward, violation; /* as in struct history */
    double log_density;       /* of the distribution that drew it; 0 for the uniform one */
    size_t row;               /* NO_ROW if it was not simulated */
};

/* Starts as {.dim = dim}. */
struct pool {
    size_t dim, count, capacity;
    double *points; /* count x dim */
    struct individual *individuals;
};

/* Worse than or equal to any other. */
#define NO_INDIVIDUAL ((struct individual){.reward = NAN, .violation = INFINITY, .row = NO_ROW})

/* NO_INDIVIDUAL for NO_ROW. */
struct individual individual_at(const struct history *history, size_t row);
void individual_transfer(struct individual *individual, const struct history *history,
                         struct codec *codec);

/* The order of history_better. */
static inline bool individual_better(const struct individual *individual,
                                     const struct individual *other) {
    if (individual->violation != other->violation)
        return individual->violation < other->violation;
    return individual->reward > other->reward;
}

/* Whether a simulation gave it a reward. */
static inline bool individual_scored(const struct individual *individual) {
    return isfinite(individual->violation);
}

static inline double *pool_point(const struct pool *pool, size_t index) {
    return pool->points + index * pool->dim;
}

void pool_free(struct pool *pool);
void pool_add(struct pool *pool, const double *point, struct individual individual);
void pool_set(struct pool *pool, size_t index, const double *point, struct individual individual);
/* Adds a row and returns its individual, or NULL if it has no reward. */
struct individual *pool_add_row(struct pool *pool, const struct history *history, size_t row);
/* Adds those of `other` that are scored. */
void pool_add_scored(struct pool *pool, const struct pool *other);
/* Sorts best first, with ties in their old order, and keeps at most `limit`. */
void pool_keep_best(struct pool *pool, size_t limit);
/* As points_nearest. */
size_t pool_nearest(const struct pool *pool, const double *point, size_t except, double *distance);
void pool_transfer(struct pool *pool, const struct history *history, struct codec *codec);
