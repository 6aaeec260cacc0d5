#include "master/search/explore/halton.h"

#include "common/base/memory.h"

/* Past this the bases start again with new permutations, which bounds the tables' size. */
#define LARGEST_BASE 2000

static uint32_t next_base(uint32_t base) {
    for (uint32_t candidate = base + 1; candidate <= LARGEST_BASE; candidate++) {
        uint32_t factor = 2;
        while (factor * factor <= candidate && candidate % factor != 0)
            factor++;
        if (factor * factor > candidate)
            return candidate;
    }
    return 101;
}

void halton_init(struct halton *halton, size_t dim, struct rng rng) {
    *halton = (struct halton){dim, NEW(struct halton_axis, dim)};
    uint32_t base = 1;
    for (size_t i = 0; i < dim; i++) {
        base = next_base(base);
        uint16_t *digits = NEW(uint16_t, base);
        for (uint32_t digit = 1; digit < base; digit++) {
            size_t place = 1 + rng_below(&rng, digit);
            digits[digit] = digits[place];
            digits[place] = (uint16_t)digit;
        }
        halton->axes[i] = (struct halton_axis){base, digits, rng_uniform(&rng)};
    }
}

void halton_free(struct halton *halton) {
    for (size_t i = 0; i < halton->dim; i++)
        free(halton->axes[i].digits);
    free(halton->axes);
}

void halton_point(const struct halton *halton, uint32_t index, double *point) {
    for (size_t i = 0; i < halton->dim; i++) {
        const struct halton_axis *axis = &halton->axes[i];
        uint64_t reversed = 0;
        uint64_t scale = 1;
        for (uint32_t rest = index; rest > 0; rest /= axis->base) {
            reversed = reversed * axis->base + axis->digits[rest % axis->base];
            scale *= axis->base;
        }
        double value = (double)reversed / (double)scale + axis->shift;
        point[i] = value < 1 ? value : value - 1;
    }
}
