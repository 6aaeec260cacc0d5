#include "master/search/descent/features.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/regions.h"

/* In descents. A longer memory is steadier, and slower to follow the search. */
enum { MEMORY = 20, NOVELTY_MEMORY = 4 };
/* A fit that sticks at a kink often succeeds from elsewhere, far sooner than a policy would. So
 * fits begin as if this many descents had been smooth. */
enum { SMOOTH_FITS = 6 };
/* The first descents are all new, so the ripples begin as if this many had met none. */
enum { FIRST_OPTIMA = 8 };
/* The lowest valleys and the largest overshoots are the ones that matter, so the estimates move
 * towards those at the first rate, and away at the second. */
static const double barrier_rates[] = {0.4, 0.15}, optimism_rates[] = {0.6, 0.15};
/* No one descent counts as more extreme than these. */
static const double least_smoothness = 1e-3, most_smoothness = 10;
/* The logarithms of a few basins and of many. Smaller ones solve a funnel sooner, and delay the
 * optima of other landscapes. */
static const double few_basins = 9, many_basins = 14;
/* Credit for a further member of a flat region, and for a step down a funnel. */
static const double member_credit = 0.2, funnel_credit = 0.1;
/* The user wants about this many runners-up, and not thousands in place of a better best. */
static const double enough_runners_up = 20;
/* An optimum that is refined by fewer tolerances than this is not news. */
static const double least_news = 100;

static void blend(double *mean, double value, uint64_t count) {
    *mean += (value - *mean) / fmin((double)count, MEMORY);
}

void features_note_valley(struct features *features, double depth) {
    double known = features->barrier;
    if (depth > 0 && known > 0)
        features->barrier *= pow(fmax(depth / known, 0.01), barrier_rates[depth >= known]);
    else if (depth > 0)
        features->barrier = depth;
}

void features_note_descent(struct descents *descents, const struct descent *descent, bool typical) {
    struct features *features = &descents->features;
    const struct solver_status *status = &descent->run.status;
    if (status->overshoot > 0) {
        double change = log(status->overshoot) - features->optimism;
        features->optimism += optimism_rates[change <= 0] * change;
    }
    if (descent->plan.check || descent->plan.basin != NO_BASIN)
        return;
    bool novel = descent->ending != BASIN_MERGED && !descent->now.refound &&
                 regions_find(descents->registry, descent->basin) == NO_BASIN;
    blend(&features->novelty, novel, NOVELTY_MEMORY);
    if (!typical || !descent->run.solver || descent->now.averaged)
        return;
    const struct basin *basin = descent_basin(descent, descents->registry);
    bool poorer =
        basin->is.reward < registry_scale(descents->registry).best - basins_tolerance(basin, basin);
    features->descents++;
    /* On stairs too tall to pass for rounding, each step is a basin, however smooth it seems. */
    double smoothness = descent->ending == BASIN_ROUGH && descent->now.rounded
                            ? descent->now.spacing
                            : status->smoothness;
    blend(&features->smoothness, log(clamp(smoothness, least_smoothness, most_smoothness)),
          features->descents);
    blend(&features->roughness, descent->now.met_roughness,
          features->descents + (descents->core->problem.n_residuals ? SMOOTH_FITS : 0));
    blend(&features->ripples, novel && poorer, features->descents + FIRST_OPTIMA);
}

double features_many_basins(const struct descents *descents) {
    double log_basins = -(double)descents->core->problem.dim * descents->features.smoothness;
    return clamp((log_basins - few_basins) / (many_basins - few_basins), 0, 1);
}

/* A basin that beats all its neighbours is a step down a funnel. */
static double funnel_step(const struct registry *registry, size_t index, double gap) {
    const struct basin *basin = &registry->basins[index];
    struct row_match matches[6];
    size_t count = registry_nearest(
        registry, row_query_near(history_point(&registry->core->history, basin->row)),
        LENGTH(matches), matches);
    double rise = count == LENGTH(matches) ? INFINITY : 0;
    for (size_t i = 0; i < count; i++)
        if (matches[i].label != index)
            rise = fmin(rise, basin->is.reward - registry->basins[matches[i].label].is.reward);
    return rise > 0 && isfinite(rise) ? funnel_credit * rise / (rise + gap) : 0;
}

double features_credit(struct descents *descents, const struct descent *descent) {
    const struct registry *registry = descents->registry;
    if (descent->ending != BASIN_CONVERGED && descent->ending != BASIN_PAUSED)
        return 0;
    const struct basin *basin = descent_basin(descent, registry);
    double gap = registry_scale(registry).best - basin->is.reward;
    double shortfall = registry_shortfall(registry, descent->basin);
    double tolerance = fmax(basins_tolerance(basin, basin), registry->seen.best_tolerance);
    if (shortfall > 0)
        return descent->plan.basin == NO_BASIN ? funnel_step(registry, descent->basin, gap) : 0;
    if (basin->is.reward - descent->now.absorbed_reward <=
            fmin(-shortfall, least_news * tolerance) ||
        descent->best == descent->plan.start || descents->core->history.violations[basin->row] > 0)
        return 0;
    if (regions_find(registry, descent->basin) != NO_BASIN)
        return member_credit;
    return gap <= tolerance
               ? 1
               : 1 / (1 + pow((double)descents->features.runners_up++ / enough_runners_up, 2));
}
