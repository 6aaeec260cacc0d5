/* Halton's low-discrepancy sequence: a coordinate of point n is n's digits in a prime base,
 * mirrored at the radix point. Random digit permutations remove the correlation between the higher
 * coordinates, and a random shift makes each point uniform in the unit cube. */
#include "common/base/memory.h"
#include "master/search/starts/explore/explorer.h"

/* Past the largest base they start again with new permutations, which bounds the tables' size. */
enum { LARGEST_BASE = 2000, RESTART_BASE = 101 };

struct halton_axis {
    uint32_t base;
    double shift;
    uint16_t digits[LARGEST_BASE]; /* a permutation that keeps 0 */
};

static uint32_t next_base(uint32_t base) {
    for (uint32_t candidate = base + 1; candidate <= LARGEST_BASE; candidate++) {
        uint32_t factor = 2;
        while (factor * factor <= candidate && candidate % factor != 0)
            factor++;
        if (factor * factor > candidate)
            return candidate;
    }
    return RESTART_BASE;
}

static struct halton_axis *make_axes(const struct search_problem *problem) {
    struct rng rng = rng_make(~problem->seed, problem->stream);
    struct halton_axis *axes = NEW(struct halton_axis, problem->dim);
    for (struct halton_axis *axis = axes; axis < axes + problem->dim; axis++) {
        axis->base = next_base(axis == axes ? 1 : axis[-1].base);
        for (uint32_t digit = 1; digit < axis->base; digit++) {
            size_t place = 1 + rng_below(&rng, digit);
            axis->digits[digit] = axis->digits[place];
            axis->digits[place] = (uint16_t)digit;
        }
        axis->shift = rng_uniform(&rng);
    }
    return axes;
}

static void ask(struct explorer_run *run, struct candidate *candidate) {
    if (!run->tables)
        run->tables = make_axes(&run->core->problem);
    const struct halton_axis *axis = run->tables;
    for (size_t i = 0; i < run->population.dim; i++, axis++) {
        uint64_t reversed = 0, scale = 1;
        for (uint32_t rest = (uint32_t)run->drawn; rest > 0; rest /= axis->base) {
            reversed = reversed * axis->base + axis->digits[rest % axis->base];
            scale *= axis->base;
        }
        double value = (double)reversed / (double)scale + axis->shift;
        candidate->point[i] = value < 1 ? value : value - 1;
    }
    run->drawn++;
}

const struct explorer halton_explorer = {.ask = ask, .tell = explorer_keep_best};
