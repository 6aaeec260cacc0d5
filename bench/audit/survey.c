/* Finds the best of each problem and variant by multistart, and prints the rows of best.tsv. */
#include "downhill.h"
#include "known.h"
#include "unit_cube.h"

#include "driver/arguments.h"

#include <string.h>

#define AGREEMENT 1e-5 /* with the published value, which has six digits or more */
#define TIE 1e-9
#define DIVE_STEPS 40 /* the widest choice for the first axis of a dive */

enum { STARTS = 120, DRAWS = 100, DRAWS_ON_STEPS = 5000, FEW_AXES = 4 };

static const char usage[] =
    "Usage: survey [--seeds A-B] [PROBLEM]...\n"
    "Prints new rows for bench/audit/best.tsv, from multistart and from the points stored there.\n"
    "Of these options it reads only --seeds:\n";

static void keep_better(struct spot *best, struct spot spot) {
    if (spot.allowed && (!best->allowed || spot.objective < best->objective))
        *best = spot;
}

static struct spot on_steps(const struct posed *posed, double *x) {
    for (size_t i = 0; i < posed->dim; i++)
        if (posed->axes[i].step > 0)
            x[i] = axis_from_unit(&posed->axes[i], axis_to_unit(&posed->axes[i], x[i]));
    return posed_spot(posed, x);
}

/* The best of `count` points from the whole box or, if `around` is given, at any scale near it. */
static struct spot draw_start(const struct posed *posed, const struct spot *around, size_t count,
                              struct rng *rng) {
    struct spot start = {.allowed = false};
    for (size_t k = 0; k < count; k++) {
        double x[MOST_PARAMETERS], reach = pow(0.03, rng_uniform(rng));
        draw_point(posed->dim, posed->axes, rng, x);
        for (size_t i = 0; around && i < posed->dim; i++)
            x[i] = shifted(&posed->axes[i], around->x[i], reach * (rng_uniform(rng) - 0.5));
        struct spot spot = on_steps(posed, x);
        start = k == 0 ? spot : start;
        keep_better(&start, spot);
    }
    return start;
}

static struct spot descend(const struct posed *posed, struct spot spot, axis_set moving) {
    return slide_down(posed, solve_in_box(posed, &spot, moving, spot.allowed ? 0.1 : 1), moving);
}

/* Descends without the steps. Then it fixes the stepped axes in random order, each at a step
 * nearby, and lets the rest follow. */
static struct spot dive(const struct posed *posed, struct spot spot, struct rng *rng) {
    axis_set moving = all_axes(posed);
    double reach = pow(DIVE_STEPS, rng_uniform(rng));
    spot = descend(posed, spot, moving);
    while (moving != continuous_axes(posed)) {
        size_t i = rng_below(rng, posed->dim);
        const struct axis *axis = &posed->axes[i];
        if (axis->step == 0 || !(moving >> i & 1))
            continue;
        double aim = spot.x[i] + reach * axis->step * (rng_uniform(rng) - 0.5);
        spot.x[i] = axis_from_unit(axis, axis_to_unit(axis, aim));
        moving &= ~(1U << i);
        reach = 1;
        spot = descend(posed, posed_spot(posed, spot.x), moving);
    }
    return spot;
}

static struct spot multistart(const struct posed *posed, struct spot best, uint64_t seed) {
    struct rng rng = rng_make(seed, 1);
    size_t most_draws = continuous_axes(posed) == all_axes(posed) ? DRAWS : DRAWS_ON_STEPS;
    for (size_t k = 0; k < STARTS; k++) {
        bool hop = best.allowed && k % 2;
        struct spot spot = draw_start(posed, hop ? &best : NULL, k % 4 < 2 ? most_draws : 1, &rng);
        spot = k % 3 ? dive(posed, spot, &rng) : descend(posed, spot, continuous_axes(posed));
        if (posed->dim <= FEW_AXES || !best.allowed || spot.objective < best.objective)
            spot = walk_down(posed, spot, -INFINITY);
        /* Of equal optima the stored one stays, as the zones are placed by it. */
        if (!best.allowed ||
            spot.objective < best.objective - TIE * published_scale(posed->source, best.objective))
            keep_better(&best, spot);
    }
    return best;
}

static struct spot find_best(const struct posed *posed, struct known *known,
                             const struct arguments *arguments) {
    struct spot best = {.allowed = false}, plain = posed_spot(posed, known->points[VARIANT_PLAIN]);
    if (!isnan(known->best[posed->variant]))
        best = walk_down(posed, on_steps(posed, known->points[posed->variant]), -INFINITY);
    else if (posed->variant != VARIANT_PLAIN)
        best = descend(posed, on_steps(posed, plain.x), continuous_axes(posed));
    for (size_t seed = arguments->first_seed; seed <= arguments->last_seed; seed++)
        best = multistart(posed, best, seed);
    return best;
}

static bool is_published_best(const struct published *source, const struct spot *spot) {
    return spot->allowed && fabs(spot->objective - source->best) <=
                                AGREEMENT * published_scale(source, source->best);
}

static bool survey(const struct published *source, const struct arguments *arguments,
                   struct error *error) {
    struct known known;
    struct posed posed;
    if (!known_read(&known, source, error))
        return false;
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
        if (!has_own_best(source, variant) ||
            !posed_make(&posed, source, FORM_OBJECTIVE, variant, known.points[VARIANT_PLAIN]))
            continue;
        struct spot best = find_best(&posed, &known, arguments);
        if (variant == VARIANT_PLAIN && !is_published_best(source, &best))
            return error_set(error, ERROR_RUNTIME, "%s: found %.10g, but %.10g is published",
                             source->name, best.objective, source->best);
        /* A wider box with a better optimum is another problem. */
        if (variant == VARIANT_WIDE ? !is_published_best(source, &best) : !best.allowed)
            continue;
        memcpy(known.points[variant], best.x, sizeof best.x);
        printf("%s\t%s\t%.10g", source->name, variant_names[variant], best.objective);
        for (size_t i = 0; i < source->dim; i++)
            printf("%c%.10g", i ? ' ' : '\t', best.x[i]);
        printf("\n");
    }
    return true;
}

static bool run(const struct arguments *arguments, void *context, struct error *error) {
    (void)context;
    for (size_t index = 0; published_at(index); index++) {
        const struct published *source = published_at(index);
        if (is_audited(source) && arguments_choose(arguments, source->name) &&
            !survey(source, arguments, error))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    struct arguments arguments = arguments_default();
    (void)argc;
    return program_main(&(struct program){"survey", usage, .run = run}, &arguments, NULL, argv);
}
