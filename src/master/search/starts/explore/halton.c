/* Halton's low-discrepancy sequence. Random digit permutations remove the correlation between
 * its higher coordinates, and a random shift makes each point uniform in the unit cube. */
#include "common/base/memory.h"
#include "master/search/starts/explore/explorer.h"

/* Past the largest base they start again with new permutations, which bounds the tables' size. */
enum { LARGEST_BASE = 2000, RESTART_BASE = 101 };

struct halton_axis {
    uint32_t base;
    uint16_t *digits; /* a permutation that keeps 0 */
    double shift;
};

struct halton {
    uint32_t next;
    size_t dim;
    struct halton_axis axes[];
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

static void *create(const struct exploration *exploration) {
    const struct search_problem *problem = &exploration->core->problem;
    /* The tables follow from the seed alone, so a checkpoint leaves them out. */
    struct rng rng = rng_make(~problem->seed, problem->stream);
    struct halton *halton = memory_new(1, sizeof *halton + problem->dim * sizeof *halton->axes);
    uint32_t base = 1;
    for (; halton->dim < problem->dim; halton->dim++) {
        base = next_base(base);
        uint16_t *digits = NEW(uint16_t, base);
        for (uint32_t digit = 1; digit < base; digit++) {
            size_t place = 1 + rng_below(&rng, digit);
            digits[digit] = digits[place];
            digits[place] = (uint16_t)digit;
        }
        halton->axes[halton->dim] = (struct halton_axis){base, digits, rng_uniform(&rng)};
    }
    return halton;
}

static void destroy(void *state) {
    struct halton *halton = state;
    for (size_t i = 0; i < halton->dim; i++)
        free(halton->axes[i].digits);
    free(halton);
}

static void ask(struct exploration *exploration, struct candidate *candidate) {
    struct halton *halton = exploration->state;
    for (size_t i = 0; i < halton->dim; i++) {
        const struct halton_axis *axis = &halton->axes[i];
        uint64_t reversed = 0, scale = 1;
        for (uint32_t rest = halton->next; rest > 0; rest /= axis->base) {
            reversed = reversed * axis->base + axis->digits[rest % axis->base];
            scale *= axis->base;
        }
        double value = (double)reversed / (double)scale + axis->shift;
        candidate->point[i] = value < 1 ? value : value - 1;
    }
    halton->next++;
}

static void transfer(struct exploration *exploration, struct codec *codec) {
    struct halton *halton = exploration->state;
    CODEC_VALUE(codec, halton->next);
}

const struct explorer halton_explorer = {HABIT_SCATTERS,        create,  destroy, ask,
                                         exploration_keep_best, transfer};
