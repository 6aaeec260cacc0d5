#include "common/base/rng.h"

#include <Random123/philox.h>
#include <math.h>

static philox2x64_ctr_t next_block(struct rng *rng) {
    philox2x64_ctr_t counter = {{rng->counter++, rng->stream}};
    philox2x64_key_t key = {{rng->seed}};
    return philox2x64(counter, key);
}

static double to_open_unit(uint64_t bits) {
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

struct rng rng_make(uint64_t seed, uint64_t stream) {
    return (struct rng){.seed = seed, .stream = stream};
}

uint64_t rng_bits(struct rng *rng) {
    return next_block(rng).v[0];
}

double rng_uniform(struct rng *rng) {
    return to_open_unit(rng_bits(rng));
}

size_t rng_below(struct rng *rng, size_t limit) {
    return (size_t)(rng_bits(rng) % limit);
}

void rng_uniforms(struct rng *rng, size_t count, double *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = rng_uniform(rng);
}

/* Box-Muller: one block gives two values. */
void rng_normals(struct rng *rng, size_t count, double *values) {
    for (size_t i = 0; i < count; i += 2) {
        philox2x64_ctr_t block = next_block(rng);
        double radius = sqrt(-2 * log(to_open_unit(block.v[0])));
        double angle = 2 * M_PI * to_open_unit(block.v[1]);
        values[i] = radius * cos(angle);
        if (i + 1 < count)
            values[i + 1] = radius * sin(angle);
    }
}
