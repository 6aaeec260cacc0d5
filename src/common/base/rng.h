/* Philox random numbers. The state is plain data, so copying its bytes checkpoints it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct rng {
    uint64_t seed, stream, counter;
};

struct rng rng_make(uint64_t seed, uint64_t stream);
uint64_t rng_bits(struct rng *rng);
/* In (0, 1). */
double rng_uniform(struct rng *rng);
/* In [0, limit). */
size_t rng_below(struct rng *rng, size_t limit);
void rng_uniforms(struct rng *rng, size_t count, double *values);
void rng_normals(struct rng *rng, size_t count, double *values);
