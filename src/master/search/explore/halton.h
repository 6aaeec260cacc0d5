/* Halton's low-discrepancy sequence. Random digit permutations remove the correlation between
 * its higher coordinates, and a random shift makes each point uniform in the unit cube. */
#pragma once

#include "common/base/rng.h"

struct halton_axis {
    uint32_t base;
    uint16_t *digits; /* a permutation that keeps 0 */
    double shift;
};

struct halton {
    size_t dim;
    struct halton_axis *axes;
};

void halton_init(struct halton *halton, size_t dim, struct rng rng);
void halton_free(struct halton *halton);
void halton_point(const struct halton *halton, uint32_t index, double *point);
