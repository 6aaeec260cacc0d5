#include "master/search/descent/arrival.h"

#include "master/search/basins/regions.h"
#include "master/search/core/domain.h"
#include "master/search/descent/features.h"

/* Neighbours within this many of the descent's radii need one probe, and others four. */
static const double near_radii = 3;
enum { NEAR_PROBES = 1, FAR_PROBES = 4 };
/* This close they need none. Of the others it tests one for so many parameters, up to a limit: the
 * more parameters, the less it says that a basin is the nearest. */
static const double same_point = 1e-7, parameters_a_test = 3, most_far_tests = 3;
/* Between rough ends this close, for each parameter, a dip below this share of the span is a pit in
 * one basin's floor and not a valley. */
static const double pit_distance = 0.05, pit_depth = 3e-3;
/* Under noise a probe is simulated this many more times, and a valley must be this many standard
 * deviations deep: against a mean, and against a lucky single sample. */
enum { NOISY_COPIES = 7 };
static const double depth_below_mean = 1.7, depth_below_luck = 5;
/* Rounding a probe to steps this coarse hides whole ridges, so it is no excuse for a valley. */
static const double coarse_step = 0.05;
/* A violation below this many standard deviations may be noise. */
static const double noisy_violation = 3;

static void note_distinct(struct descent *descent, struct descents *descents, double depth) {
    if (descent->now.n_compared < MOST_COMPARED)
        descent->now.compared[descent->now.n_compared++] = descent->valley.basin;
    if (descent->ending == BASIN_CONVERGED)
        features_note_valley(&descents->features, depth);
}

static bool was_compared(const struct descent *descent, size_t basin) {
    for (size_t i = 0; i < descent->now.n_compared; i++)
        if (descent->now.compared[i] == basin)
            return true;
    return false;
}

static bool ended_smoothly(const struct basin *basin, size_t state) {
    return state == BASIN_CONVERGED && !basin->estimate.population;
}

/* The depth of a valley that means nothing. */
static double slack_between(const struct descent *descent, const struct registry *registry,
                            const struct basin *other, const struct basin *worse) {
    const struct basin *basin = descent_basin(descent, registry);
    const struct search_core *core = registry->core;
    double slack = basins_tolerance(basin, other);
    if (worse->noise.random)
        return (worse->is.repeats ? depth_below_mean : depth_below_luck) * worse->noise.reward;
    bool smooth =
        ended_smoothly(basin, descent->ending) && ended_smoothly(other, (size_t)other->is.state);
    bool close = core_distance(core, basin->row, other->row) <
                 pit_distance * sqrt((double)core->problem.dim);
    slack = fmax(slack, depth_below_luck * worse->noise.reward);
    if (domain_coarsest_step(&core->problem) < coarse_step)
        slack += worse->estimate.grain;
    return !smooth && close ? fmax(slack, pit_depth * registry_scale(registry).span) : slack;
}

/* A shallow valley may be a ripple of rounded outputs, and one without depth a straight line that
 * has left a curved feasible region. */
static bool is_deep(const struct descent *descent, const struct registry *registry) {
    const struct basin *other = &registry->basins[descent->valley.basin];
    return descent->valley.depth >
           SLIGHT_GAIN * fmax(descent_basin(descent, registry)->estimate.tolerance,
                              other->estimate.tolerance);
}

/* It looks again after each test, as other descents may have stopped nearby meanwhile. */
static bool choose_test(struct descent *descent, const struct registry *registry) {
    const struct history *history = &registry->core->history;
    const struct basin *basin = descent_basin(descent, registry);
    struct row_match matches[MOST_COMPARED + 1];
    size_t count = descent_neighbours(descent, registry, NO_ROW, matches), next = 0;
    while (next < count && was_compared(descent, matches[next].label))
        next++;
    if (next == count || descent->now.n_compared == MOST_COMPARED)
        return false;
    size_t index = matches[next].label;
    const struct basin *other = &registry->basins[index];
    double distance = core_distance(registry->core, basin->row, other->row);
    bool near = distance < near_radii * basin->estimate.spread * sqrt((double)history->dim);
    bool matters = registry_wants(registry, descent->basin) || descent->ending == BASIN_ROUGH;
    bool ahead = registry_better(registry, descent->basin, index);
    double far_tests = fmin(most_far_tests, (double)history->dim / parameters_a_test);
    if (!near && !(matters && (double)next < far_tests))
        return false;
    if (!near && ahead && other->is.state == BASIN_CONVERGED && !registry_wants(registry, index) &&
        descent->now.refound)
        return false;
    const struct basin *worse = ahead ? other : basin, *better = ahead ? basin : other;
    size_t probes = near || worse->noise.random ? NEAR_PROBES : FAR_PROBES;
    descent->valley =
        (struct valley_test){.from = worse->row,
                             .to = better->row,
                             .basin = index,
                             .needed = matters && distance >= same_point ? probes : 0,
                             .copies = worse->noise.random && worse->is.repeats ? NOISY_COPIES : 0,
                             .rule = {.from_reward = worse->is.reward,
                                      .slack = slack_between(descent, registry, other, worse),
                                      .violation_slack = worse->estimate.violation_grain}};
    for (size_t j = 0; j < history->n_constraints; j++)
        descent->valley.rule.violation_slack +=
            noisy_violation * noise_of_constraint(&worse->noise, j);
    return true;
}

static void merge(struct descent *descent, struct registry *registry) {
    const struct basin known = registry->basins[descent->valley.basin];
    descent->ending = registry_merge(registry, descent->basin, (enum basin_state)descent->ending,
                                     descent->valley.basin);
    descent->now.refound = true;
    if (known.is.state != BASIN_ROUGH)
        descent->now.absorbed_reward = fmax(descent->now.absorbed_reward, known.is.reward);
}

bool arrival_advance(struct descent *descent, struct descents *descents) {
    struct registry *registry = descents->registry;
    do {
        enum valley_result result =
            valley_test_advance(&descent->valley, descents->core, &descent->batch);
        if (result == VALLEY_PROBING)
            return true;
        size_t other = descent->valley.basin;
        if (result == VALLEY_FOUND && !is_deep(descent, registry))
            registry_note_tentative(registry, registry_better(registry, other, descent->basin)
                                                  ? descent->basin
                                                  : other);
        if (result == VALLEY_FOUND ||
            !registry_is_current(registry, other, registry->basins[other].row) ||
            (descent->ending == BASIN_CONVERGED && regions_join(registry, descent->basin, other)))
            note_distinct(descent, descents, result == VALLEY_FOUND ? descent->valley.depth : 0);
        else
            merge(descent, registry);
    } while (descent->ending != BASIN_MERGED && choose_test(descent, registry));
    return false;
}

bool arrival_begin(struct descent *descent, struct descents *descents) {
    const struct history *history = &descents->core->history;
    const struct valley_test *last = &descent->valley;
    /* The last test of its heading may already have found the valley. */
    if (last->depth > depth_below_luck * descent->noise.reward &&
        is_deep(descent, descents->registry) &&
        valley_test_covers(last, history, descent->best, last->to))
        note_distinct(descent, descents,
                      last->depth + history->rewards[descent->best] - last->rule.from_reward);
    return choose_test(descent, descents->registry) && arrival_advance(descent, descents);
}
