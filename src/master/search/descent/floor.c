#include "master/search/descent/floor.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/local/line_test.h"

enum {
    LEAST_BUDGET = 20,     /* below this no evaluation goes to repeats */
    MOST_RESTARTS = 3,     /* of one descent */
    LINE_POINTS = 8,       /* four fourth differences */
    FRUITLESS_TESTS = 4,   /* for jitter, after which roughness is taken to be real */
    FIRST_CHECK_AFTER = 30 /* evaluations for each parameter and two more */
};
/* The first check comes by this share of the budget. A repeat may differ by this of the tolerance.
 */
static const double first_check_share = 1.0 / 3, repeat_slack = 0.01;
/* In standard deviations: each time that repeats leave a constraint in doubt, steps aim further
 * inside. */
static const double caution_step = 0.5, most_caution = 2;
/* The least first spread under noise. */
static const double noisy_spread = 0.05;
/* Jitter scatters alike on two lines whose spacings differ by the first factor. At a kink the
 * scatter grows by all of it, and in a fractal by more than the second. */
static const double spacing_factor = 100, same_scatter = 4;
/* On rounded outputs the spacing grows by this factor until neighbours differ. */
static const double rounded_factor = 8;
static const double finest_spacing = 1e-9, widest_spacing = 0.02;
/* Scatter above this share of the span is part of the landscape, and scatter this many times the
 * reward itself is that of a penalty. */
static const double largest_jitter = 3e-3, jitter_per_reward = 1e4;

void floor_inherit(struct descent *descent, struct registry *registry) {
    const struct history *history = &registry->core->history;
    struct row_match match = {.label = descent->basin};
    /* Jitter that was measured high on a steep wall says nothing of the valley below. */
    if (!descent->noise.random &&
        descent->noise.reward > jitter_per_reward * fabs(history->rewards[descent->best]) &&
        history->rewards[descent->best] != 0) {
        descent->noise.reward = 0;
        registry_set_noise(registry, descent->basin, &descent->noise, NULL);
    }
    if (descent->now.noise_measured || !(registry->seen.noisy || registry->seen.jittery))
        return;
    if (descent->plan.basin == NO_BASIN &&
        !registry_nearest(registry, row_query_at(history, descent->best), 1, &match))
        return;
    const struct basin *source = &registry->basins[match.label];
    noise_copy(&descent->noise, &source->noise, history);
    /* Jitter and rounding tend to shrink with the value. */
    if (!source->noise.random)
        descent->noise.reward *= fmin(1, fabs(history->rewards[descent->best] / source->is.reward));
    registry_set_noise(registry, descent->basin, &descent->noise, NULL);
}

double floor_radius(const struct descent *descent, double radius) {
    return descent->noise.random ? fmax(radius, noisy_spread * sqrt((double)descent->batch.dim))
                                 : radius;
}

double floor_restart_radius(const struct descent *descent) {
    double spread = fmax(descent->run.status.estimate.spread, LINE_POINTS * descent->now.spacing);
    return floor_radius(descent, spread * sqrt((double)descent->batch.dim));
}

/* A space that the budget covers is covered first. */
static bool can_afford_tests(const struct search_core *core) {
    double size = domain_size(&core->problem);
    return core->problem.budget >= LEAST_BUDGET &&
           (size > (double)core->problem.budget || (double)core->spent >= size);
}

bool floor_first_check_is_due(const struct descent *descent, const struct descents *descents) {
    const struct search_core *core = descents->core;
    return !descents->features.noise_checked && !descents->registry->seen.exact &&
           registry_wants(descents->registry, descent->basin) && can_afford_tests(core) &&
           (double)core->spent >= fmin(first_check_share * (double)core->problem.budget,
                                       FIRST_CHECK_AFTER * ((double)core->problem.dim + 2));
}

static void plan_all_repeats(struct descent *descent, struct search_core *core) {
    const double *centre = descent->run.solver ? descent->run.solver->centre(descent->run.state)
                                               : history_point(&core->history, descent->best);
    double *point = memory_clone(centre, core->problem.dim, sizeof(double));
    domain_repair(&core->problem, point);
    batch_begin(&descent->batch, STAGE_REPEAT);
    batch_add_repeats(&descent->batch, point, noise_repeat_count(core));
    free(point);
}

/* Convergence to the tolerance is itself evidence that there is no noise, unless it is
 * tentative or noise has been seen. It says nothing of a constraint that one draw has met. */
bool floor_plan_repeats(struct descent *descent, struct descents *descents) {
    struct search_core *core = descents->core;
    struct registry *registry = descents->registry;
    if (domain_is_finite(&core->problem) && registry->seen.exact && !registry->seen.noisy)
        return false;
    bool checks_exact = descent->plan.check && registry->basins[descent->plan.like].is.exact;
    bool converged = descent->ending == BASIN_CONVERGED && !descent->noise.random &&
                     descent->noise.reward == 0 && !descent->run.status.estimate.tentative;
    if (!registry->seen.noisy && (checks_exact || (converged && !core->problem.n_constraints))) {
        registry_note_exact(registry, descent->basin);
        return false;
    }
    if ((descent->first && !registry_wants(registry, descent->basin)) || !can_afford_tests(core))
        return false;
    descents->features.noise_checked = true;
    if (descent->noise.random) {
        plan_all_repeats(descent, core);
    } else {
        batch_begin(&descent->batch, STAGE_REPEAT);
        batch_add_repeats(&descent->batch, history_point(&core->history, descent->best), 1);
    }
    return true;
}

static enum floor_result restart_if(bool surprising, struct descent *descent,
                                    const struct registry *registry) {
    return surprising && descent->first && descent->now.restarts++ < MOST_RESTARTS &&
                   !registry_is_closing(registry)
               ? FLOOR_SURPRISING
               : FLOOR_KNOWN;
}

enum floor_result floor_take_repeats(struct descent *descent, struct descents *descents) {
    struct registry *registry = descents->registry;
    const struct history *history = &descents->core->history;
    size_t row = descent->batch.rows[0];
    if (descent->batch.count == 1 && row_succeeded(history, row)) {
        double slack = repeat_slack * descent->run.status.estimate.tolerance;
        if (!noise_same_result(history, row, descent->best, slack)) {
            plan_all_repeats(descent, descents->core);
            return FLOOR_MEASURING;
        }
        registry_note_exact(registry, descent->basin);
    }
    bool first_sign = !registry->seen.noisy;
    struct repeats repeats = noise_measure(&descent->noise, history, &descent->batch);
    if (repeats.row == NO_ROW)
        return FLOOR_KNOWN;
    if (repeats.clearance < NOISE_CLEARANCE && !repeats.surprising)
        descent->noise.caution = fmin(descent->noise.caution + caution_step, most_caution);
    descent->now.noise_measured = true;
    descent->best = repeats.row;
    registry_set_noise(registry, descent->basin, &descent->noise, &repeats);
    if (first_sign) {
        /* The roughness seen so far may have been the noise. */
        descents->features.roughness = 0;
        descents->features.descents = descent->now.met_roughness = 0;
    }
    enum floor_result result = restart_if(
        repeats.surprising || descent_basin(descent, registry)->is.doubtful, descent, registry);
    /* From the luckiest of the repeats, a solver would see no need to move. */
    if (result == FLOOR_SURPRISING)
        descent->best = repeats.typical;
    return result;
}

/* The line starts beside the centre, so that it does not cross the kink that may be there. */
static enum floor_result plan_line(struct descent *descent, struct search_core *core,
                                   double spacing) {
    size_t dim = core->problem.dim;
    double *covariance = NEW(double, dim *dim);
    matrix_set_identity(dim, covariance, 1);
    descent->now.spacing = spacing;
    line_test_plan(core, history_point(&core->history, descent->best), covariance, spacing, 1,
                   LINE_POINTS, &descent->batch);
    free(covariance);
    return FLOOR_MEASURING;
}

bool floor_plan_jitter_test(struct descent *descent, struct descents *descents) {
    struct search_core *core = descents->core;
    const struct registry *registry = descents->registry;
    if (descent->ending != BASIN_ROUGH || descent->noise.random ||
        core->problem.options.tolerance > 0 || domain_is_finite(&core->problem) ||
        descent->now.restarts >= MOST_RESTARTS || !registry_wants(registry, descent->basin) ||
        (descents->features.jitter_tests >= FRUITLESS_TESTS && !registry->seen.jittery))
        return false;
    descent->now.finer_scatter = descent->now.rounded = 0;
    plan_line(descent, core,
              clamp(descent->run.status.estimate.spread, finest_spacing,
                    widest_spacing / spacing_factor));
    return true;
}

enum floor_result floor_take_jitter_test(struct descent *descent, struct descents *descents) {
    struct line_scatter scatter = line_test_scatter(&descents->core->history, &descent->batch);
    double spacing = descent->now.spacing, finer = descent->now.finer_scatter;
    descent->now.rounded |= scatter.ties > 0;
    if (2 * scatter.ties >= LINE_POINTS && spacing < widest_spacing)
        return plan_line(descent, descents->core, fmin(rounded_factor * spacing, widest_spacing));
    if (!descent->now.rounded && finer == 0 && scatter.deviation > 0) {
        descent->now.finer_scatter = scatter.deviation;
        return plan_line(descent, descents->core, spacing_factor * spacing);
    }
    double jitter =
        descent->now.rounded ? scatter.deviation : hypot(finer, scatter.deviation) / M_SQRT2;
    bool found = (descent->now.rounded || scatter.deviation < same_scatter * finer) &&
                 jitter > descent->noise.reward &&
                 jitter < largest_jitter * registry_scale(descents->registry).span &&
                 jitter < jitter_per_reward * fabs(descents->core->history.rewards[descent->best]);
    descents->features.jitter_tests += !found;
    if (found) {
        descent->noise.reward = jitter;
        descent->noise.rounded = descent->now.rounded;
        descent->now.noise_measured = true;
        registry_set_noise(descents->registry, descent->basin, &descent->noise, NULL);
    }
    return restart_if(found, descent, descents->registry);
}
