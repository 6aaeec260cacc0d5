#include "master/search/core/scale.h"

#include "common/base/linalg.h"

#include <float.h>

/* By default an optimum must be in this best share both of the span and of the box. More lists
 * more runners-up, and spends more on them. */
static const double default_within = 0.15;
/* Each factor of ten costs a descent about a tenth more. */
static const double relative_tolerance = 1e-6;

/* A reward that is small but not 0 is solved to no less than this share of what counts as 0. */
static const double zero_share = 0.01;

/* What counts as 0 is at most this share of the best exploration sample, but for a few lucky ones,
 * and of a best optimum that is not 0. */
static const double largest_zero = 1e-5;
enum { LUCKY_SAMPLES = 2 };

/* Moves in the cube too short to matter, along the softest direction, the stiffest, and a slope.
 * Longer ones stop sooner, and fail first in a box that is far too wide. */
static const double soft_zero = 5e-6, stiff_zero = 1e-8, slope_zero = 1e-9;
/* The longest moves that may be left undone, along a middling direction and a slope. */
static const double typical_ceiling = 3e-4, slope_ceiling = 1e-6;

static double rounding_of(double reward) {
    return fmax(64 * DBL_EPSILON * fabs(reward), 1e-300);
}

struct reward_scale core_reward_scale_at(const struct search_core *core, double best) {
    const struct search_options *options = &core->problem.options;
    const double *explored = core->explored.rewards;
    size_t count = core->explored.count;
    struct reward_scale scale = {.best = best, .median = best};
    if (count)
        scale.median = explored[(count - 1) / 2] / 2 + explored[count / 2] / 2;
    /* Under constraints the best feasible reward can lie below the median. */
    scale.span = fabs(best - scale.median);
    if (count && scale.span == 0)
        scale.span = best - explored[0];
    scale.span = fmax(scale.span, fmax(rounding_of(best), 1e-100));
    scale.wanted = isnan(options->within)
                       ? fmax(best - default_within * scale.span,
                              ranking_best_share(&core->explored_feasible, default_within))
                       : best - options->within * scale.span;
    scale.wanted = fmin(scale.wanted, best);
    return scale;
}

struct reward_scale core_reward_scale(const struct search_core *core) {
    size_t best = core->history.best;
    return core_reward_scale_at(core, best == NO_ROW ? 0 : core->history.rewards[best]);
}

struct relief scale_relief(size_t count, double *curvatures, double slope) {
    double typical = values_quantile(count, curvatures, 0.5);
    struct relief relief = {curvatures[0] * pow(soft_zero, 2) +
                                curvatures[count - 1] * pow(stiff_zero, 2) + slope * slope_zero,
                            typical * pow(typical_ceiling, 2) + slope * slope_ceiling};
    relief.ceiling = fmax(relief.ceiling, relief.zero);
    return relief;
}

double scale_tolerance(const struct search_core *core, double reward, struct relief relief) {
    double tolerance = core->problem.options.tolerance;
    /* Where the cost grows exponentially, a relief can dwarf costs that random points beat. */
    const struct ranking *explored = &core->explored;
    if (explored->count > LUCKY_SAMPLES)
        relief.zero = fmin(
            relief.zero,
            largest_zero * fabs(explored->rewards[explored->count - 1 - LUCKY_SAMPLES]) + 1e-300);
    if (core->sure_best != 0)
        relief.zero = fmin(relief.zero, largest_zero * fabs(core->sure_best));
    if (tolerance == 0)
        tolerance = fabs(reward) <= relief.zero ? relief.zero
                                                : clamp(relative_tolerance * fabs(reward),
                                                        zero_share * relief.zero, relief.ceiling);
    return fmax(tolerance, rounding_of(reward));
}
