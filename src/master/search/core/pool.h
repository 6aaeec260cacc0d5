/* A set of points with their results: a population, a batch or a training set. */
#pragma once

#include "master/search/core/method.h"

struct member {
    double reward, violation; /* as in struct outcome */
    double log_density;       /* of the distribution that drew it; 0 for the uniform one */
    size_t row;               /* NO_ROW if it was not simulated */
    bool settled;             /* other points close to it did as well, and none better */
};

/* Starts as {.dim = dim}. */
struct pool {
    size_t dim, count, capacity;
    double *points; /* count x dim */
    struct member *members;
};

/* Worse than or equal to any other. */
#define NO_MEMBER ((struct member){.reward = NAN, .violation = INFINITY, .row = NO_ROW})

struct member member_of(const struct outcome *outcome, double log_density);
void member_transfer(struct member *member, struct codec *codec, const struct history *history);

/* A draw's log density rides in the low 32 bits of its tag, so open draws need no table. */
uint32_t density_pack(double log_density);
double density_unpack(uint64_t tag);

/* The order of history_better. */
static inline bool member_better(const struct member *member, const struct member *other) {
    if (member->violation != other->violation)
        return member->violation < other->violation;
    return member->reward > other->reward;
}

/* Whether a simulation gave it a reward. */
static inline bool member_scored(const struct member *member) {
    return member->row != NO_ROW && isfinite(member->violation);
}

static inline double *pool_point(const struct pool *pool, size_t index) {
    return pool->points + index * pool->dim;
}

void pool_free(struct pool *pool);
void pool_add(struct pool *pool, const double *point, struct member member);
void pool_set(struct pool *pool, size_t index, const double *point, struct member member);
/* Adds those of `other` that are scored. */
void pool_add_scored(struct pool *pool, const struct pool *other);
/* Keeps the listed members, in that order. */
void pool_select(struct pool *pool, size_t count, const size_t *indices);
/* Sorts best first, with ties in their old order, and keeps at most `limit`. */
void pool_keep_best(struct pool *pool, size_t limit);
/* The member nearest to `point`, other than `except`. There must be one. */
size_t pool_nearest(const struct pool *pool, const double *point, size_t except, double *distance);
/* (R - Rmax) / (Rmax - Rmin) for feasible members, so in [-1, 0]. Infeasible ones get values in
 * [-2, -1) by their violation, and failed ones minus infinity. The caller frees the list. */
double *pool_scores(const struct pool *pool);
void pool_transfer(struct pool *pool, struct codec *codec, const struct history *history);
