/* The surrogate stage: a model of the reward that knows how unsure it is. */
#pragma once

#include "common/base/codec.h"
#include "common/base/rng.h"

struct training_set {
    size_t count;
    const double *points, *values;
};

/* Points lie in the unit cube and values are of order 1. */
struct surrogate {
    /* No training set has more than `capacity` points. */
    void *(*create)(size_t dim, size_t capacity);
    void (*destroy)(void *model);
    /* Learns from the start, hyperparameters too. */
    void (*fit)(void *model, const struct training_set *set, struct rng *rng);
    /* The set has changed a little. If `appended`, only by one more point at its end. */
    void (*refresh)(void *model, const struct training_set *set, bool appended);
    void (*predict)(const void *model, size_t count, const double *points, double *means,
                    double *variances);
    void (*transfer)(void *model, struct codec *codec);
};

extern const struct surrogate gp_surrogate, network_surrogate;
