#include "master/search/basins/registry.h"

#include "common/base/memory.h"
#include "master/search/basins/proof.h"
#include "master/search/basins/regions.h"

/* In standard deviations of the noise: the luck of a descent's best single sample, how far below
 * the wanted reward an optimum may seem to be, and a difference that does not matter. */
static const double luck = 4, benefit_of_the_doubt = 3, noise_tolerance = 2;
/* In standard errors of two means. */
static const double clear_difference = 3;
/* Optima that tie and are this far apart, for each parameter, are not ripples of one funnel. */
static const double far_apart = 0.1;
/* In tolerances. */
static const double clearly_not_zero = 1e4;
/* Running descents get at most this share of a noisy run's budget to wrap up. */
static const double wrap_up_share = 0.1;
enum { TIES_SEEN = 8 };

void registry_init(struct registry *registry, struct search_core *core) {
    *registry = (struct registry){.core = core,
                                  .optima.history = &core->history,
                                  .landmarks.history = &core->history,
                                  .curved_region = NO_BASIN,
                                  .seen = {.best = -INFINITY,
                                           .shared = -INFINITY,
                                           .refined = -INFINITY,
                                           .flat_reward = -INFINITY}};
}

void registry_free(struct registry *registry) {
    for (size_t i = 0; i < registry->count; i++) {
        free(registry->basins[i].covariance);
        noise_free(&registry->basins[i].noise);
    }
    free(registry->basins);
    row_tree_free(&registry->optima);
    row_tree_free(&registry->landmarks);
}

size_t registry_open(struct registry *registry, size_t old, size_t row, double spread) {
    if (old != NO_BASIN) {
        registry->basins[old].is.state = BASIN_ACTIVE;
        registry->basins[old].is.heir = false;
        registry->basins[old].is.resumes++;
        return old;
    }
    RESERVE(registry->basins, registry->capacity, registry->count + 1);
    registry->basins[registry->count] =
        (struct basin){.flat.region = NO_BASIN, .is.settled_row = NO_ROW};
    registry_update(registry, registry->count, row,
                    (struct basin_estimate){.spread = spread, .remaining = INFINITY});
    return registry->count++;
}

void registry_update(struct registry *registry, size_t index, size_t row,
                     struct basin_estimate estimate) {
    struct basin *basin = &registry->basins[index];
    basin->row = row;
    basin->estimate = estimate;
    basin->is.reward = registry->core->history.rewards[row];
    basin->is.repeats = basin->is.doubtful = 0;
}

void registry_set_covariance(struct registry *registry, size_t index, double *covariance) {
    free(registry->basins[index].covariance);
    registry->basins[index].covariance = covariance;
}

static void weigh_for_best(struct registry *registry, const struct basin *basin) {
    double reward = basin->is.reward - (basin->is.repeats     ? basin->is.standard_error
                                        : basin->noise.random ? luck * basin->noise.reward
                                                              : 0);
    if (basin_stands(basin) && basin->is.state != BASIN_ACTIVE && !basin->is.doubtful &&
        registry->core->history.violations[basin->row] == 0 && reward > registry->seen.best) {
        registry->seen.best = reward;
        registry->seen.leader = (size_t)(basin - registry->basins);
        registry->seen.best_tolerance = basin_tolerance(basin);
        bool sure = basin->is.state == BASIN_CONVERGED &&
                    fabs(reward) > clearly_not_zero * registry->seen.best_tolerance;
        registry->core->sure_best = sure ? reward : 0;
    }
}

/* Under noise a basin's reward can fall. */
static void find_best(struct registry *registry) {
    registry->seen.best = -INFINITY;
    for (size_t i = 0; i < registry->count; i++)
        weigh_for_best(registry, &registry->basins[i]);
}

void registry_set_noise(struct registry *registry, size_t index, const struct noise *noise,
                        const struct repeats *repeats) {
    struct basin *basin = &registry->basins[index];
    noise_copy(&basin->noise, noise, &registry->core->history);
    registry->seen.noisy |= noise->random;
    registry->seen.noisy_constraints |=
        noise->constraints &&
        excess_sum(registry->core->history.n_constraints, noise->constraints) > 0;
    registry->seen.jittery |= !noise->random && noise->reward > 0;
    if (!repeats)
        return;
    /* A point that has passed once is only asked not to fail. */
    bool passed = basin->is.repeats && !basin->is.doubtful;
    basin->is.doubtful = !(repeats->clearance >= (passed ? 0 : NOISE_CLEARANCE));
    basin->is.reward = repeats->mean;
    basin->is.standard_error = repeats->standard_error;
    basin->is.repeats = repeats->count;
    basin->row = repeats->row;
}

static void note_tie(struct registry *registry, const struct basin *basin) {
    const struct history *history = &registry->core->history;
    struct row_query query = row_query_at(history, basin->row);
    struct row_match ties[TIES_SEEN];
    query.least_reward = basin->is.reward - basin_tolerance(basin);
    size_t count = registry_nearest(registry, query, LENGTH(ties), ties);
    if (count && ties[count - 1].distance2 > far_apart * far_apart * (double)history->dim)
        registry->seen.shared = fmax(registry->seen.shared, basin->is.reward);
}

void registry_settle(struct registry *registry, size_t index, enum basin_state state) {
    struct basin *basin = &registry->basins[index];
    bool moved = basin->is.settled_row != basin->row;
    if (basin->is.state == BASIN_ACTIVE && moved)
        registry_add_landmark(registry, basin->row);
    basin->is.settled_row = basin->row;
    basin->is.state = state;
    if (basin_stands(basin) && moved)
        row_tree_add(&registry->optima, basin->row, index);
    if (!basin_stands(basin))
        registry_set_covariance(registry, index, NULL);
    if (state == BASIN_CONVERGED)
        note_tie(registry, basin);
    if (registry->seen.noisy)
        find_best(registry);
    else
        weigh_for_best(registry, basin);
    registry_log(registry, index);
}

enum basin_state registry_merge(struct registry *registry, size_t index, enum basin_state state,
                                size_t other) {
    struct basin *open = &registry->basins[index], *known = &registry->basins[other];
    double difference = fabs(open->is.reward - known->is.reward);
    bool tie =
        difference <= basins_tolerance(open, known) ||
        difference <= SLIGHT_GAIN * fmax(open->estimate.tolerance, known->estimate.tolerance);
    if (!registry_better(registry, index, other)) {
        if (tie && state == BASIN_CONVERGED)
            known->is.state = BASIN_CONVERGED;
        return BASIN_MERGED;
    }
    registry_count_policy_searches(registry, index, known->is.policy_searches);
    if (tie && known->is.state == BASIN_CONVERGED) {
        /* One that has converged by itself keeps its own tolerance, which may be far finer. */
        if (state != BASIN_CONVERGED)
            open->estimate.tolerance = fmax(open->estimate.tolerance, known->estimate.tolerance);
        state = BASIN_CONVERGED;
        open->is.heir = true;
        open->estimate.on_rim |= known->estimate.on_rim;
        /* A policy's luckier mean must not put later checks out of a model's far quicker hands. */
        if (open->noise.random && open->estimate.population && !known->estimate.population) {
            open->estimate.population = 0;
            registry_set_covariance(registry, index, known->covariance);
            known->covariance = NULL;
        }
        proof_inherit(registry, index, other);
        regions_inherit(registry, index, other);
    }
    registry_settle(registry, other, BASIN_MERGED);
    return state;
}

bool registry_refine(struct registry *registry, size_t index, size_t other) {
    struct basin *basin = &registry->basins[index];
    size_t row = registry->basins[other].row;
    bool ties = registry_ties(registry, index, other);
    if (ties && registry_is_current(registry, index, basin->row) &&
        history_better(&registry->core->history, row, basin->row)) {
        registry_update(registry, index, row, basin->estimate);
        registry_settle(registry, index, (enum basin_state)basin->is.state);
    }
    registry->seen.refined = fmax(registry->seen.refined, basin->is.reward);
    return !ties && registry_better(registry, other, index);
}

void registry_count_evaluation(struct registry *registry, size_t index) {
    registry->basins[index].is.evaluations++;
}

void registry_count_policy_searches(struct registry *registry, size_t index, double searches) {
    double *known = &registry->basins[index].is.policy_searches;
    *known = fmax(*known, searches);
}

void registry_add_landmark(struct registry *registry, size_t row) {
    row_tree_add(&registry->landmarks, row, 0);
    registry->seen.failing |= !row_succeeded(&registry->core->history, row);
}

void registry_note_exact(struct registry *registry, size_t index) {
    registry->basins[index].is.exact = true;
    registry->seen.exact = true;
}

void registry_note_tentative(struct registry *registry, size_t index) {
    registry->basins[index].estimate.tentative = true;
}

void registry_log(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    core_log_cluster(registry->core, (int32_t)index, basin_cluster_state(basin), basin->is.reward,
                     basin->estimate.spread);
}

bool registry_is_current(const struct registry *registry, size_t index, size_t row) {
    const struct basin *basin = &registry->basins[index];
    return basin->row == row && basin_stands(basin) && basin->is.state != BASIN_ACTIVE;
}

static bool is_current(const void *registry, size_t row, size_t label) {
    return registry_is_current(registry, label, row);
}

size_t registry_nearest(const struct registry *registry, struct row_query query, size_t most,
                        struct row_match *matches) {
    query.accept = is_current;
    query.context = registry;
    return row_tree_nearest(&registry->optima, query, most, matches);
}

struct reward_scale registry_scale(const struct registry *registry) {
    const struct history *history = &registry->core->history;
    double best = registry->seen.best;
    if (registry->seen.exact && !registry->seen.noisy && history->violations[history->best] == 0)
        best = history->rewards[history->best];
    if (isfinite(best))
        return core_reward_scale_at(registry->core, best);
    struct reward_scale scale = core_reward_scale(registry->core);
    scale.wanted = -INFINITY;
    return scale;
}

double registry_shortfall(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    struct reward_scale scale = registry_scale(registry);
    double tolerance = fmax(registry->seen.best_tolerance, basin_tolerance(basin));
    return fmin(scale.wanted, scale.best - tolerance) - benefit_of_the_doubt * basin->noise.reward -
           basin->is.reward;
}

bool registry_shares_the_lead(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    return fmin(basin->is.reward, registry->seen.shared) >=
           registry_scale(registry).best -
               fmax(registry->seen.best_tolerance, basin_tolerance(basin));
}

bool registry_lead_is_shared(const struct registry *registry) {
    return registry->seen.shared >= registry->seen.best - registry->seen.best_tolerance;
}

bool registry_clearly_better(const struct registry *registry, size_t index, size_t other) {
    const struct basin *first = &registry->basins[index], *second = &registry->basins[other];
    double margin =
        first->is.repeats && second->is.repeats
            ? clear_difference * hypot(first->is.standard_error, second->is.standard_error)
            : basins_tolerance(first, second);
    return registry_better(registry, index, other) && first->is.reward - second->is.reward > margin;
}

double registry_tie_margin(const struct registry *registry, size_t index, size_t other) {
    const struct basin *first = &registry->basins[index], *second = &registry->basins[other];
    double tolerance = fmax(first->estimate.tolerance, second->estimate.tolerance);
    return fmax(2 * basins_tolerance(first, second),
                registry->core->problem.options.tolerance > 0 ? 0 : SLIGHT_GAIN * tolerance);
}

bool registry_ties(const struct registry *registry, size_t index, size_t other) {
    return fabs(registry->basins[index].is.reward - registry->basins[other].is.reward) <=
           registry_tie_margin(registry, index, other);
}

bool registry_better(const struct registry *registry, size_t index, size_t other) {
    const struct basin *first = &registry->basins[index], *second = &registry->basins[other];
    const double *violations = registry->core->history.violations;
    if (violations[first->row] != violations[second->row])
        return violations[first->row] < violations[second->row];
    if (first->is.doubtful != second->is.doubtful)
        return second->is.doubtful;
    if (first->noise.random && second->noise.random && !first->is.repeats != !second->is.repeats)
        return first->is.repeats;
    return first->is.reward > second->is.reward;
}

/* Each running descent needs its repeats and a test or two before the finalists get theirs. */
bool registry_is_closing(const struct registry *registry) {
    const struct search_core *core = registry->core;
    double reserve = noise_final_reserve(core);
    size_t wrap_up =
        2 * (noise_repeat_count(core) + core->problem.dim + 2 * core->problem.in_flight);
    if (core->mode >= MODE_CLOSE)
        return true;
    return registry->seen.noisy &&
           core_budget_left(core) <=
               reserve + fmin((double)wrap_up, wrap_up_share * (double)core->problem.budget);
}

struct optimum registry_optimum(const struct registry *registry, size_t index, bool converged) {
    const struct basin *basin = &registry->basins[index];
    return (struct optimum){.row = basin->row,
                            .reward = basin->is.reward,
                            .standard_error = basin->is.repeats ? basin->is.standard_error : 0,
                            .repeats = basin->is.repeats ? basin->is.repeats : 1,
                            .cluster = (int32_t)index,
                            .converged = converged,
                            .on_rim = basin->estimate.on_rim,
                            .tolerance = basin_tolerance(basin)};
}

enum cluster_state basin_cluster_state(const struct basin *basin) {
    static const enum cluster_state states[BASIN_STATE_COUNT] = {
        CLUSTER_ACTIVE, CLUSTER_PAUSED, CLUSTER_PAUSED, CLUSTER_CONVERGED, CLUSTER_MERGED};
    return states[basin->is.state];
}

double basins_tolerance(const struct basin *basin, const struct basin *other) {
    return fmax(fmax(basin->estimate.tolerance, other->estimate.tolerance),
                noise_tolerance * fmax(basin->noise.reward, other->noise.reward));
}

void registry_transfer(struct registry *registry, struct codec *codec) {
    const struct history *history = &registry->core->history;
    size_t count = registry->count;
    codec_length(codec, &count, sizeof registry->basins->is);
    if (codec->loading)
        registry->basins = NEW(struct basin, registry->count = registry->capacity = count);
    for (size_t i = 0; i < count && !codec->failed; i++) {
        struct basin *basin = &registry->basins[i];
        codec_index(codec, &basin->row, history->count);
        CODEC_VALUE(codec, basin->flat);
        codec_require(codec, basin->flat.region < count || basin->flat.region == NO_BASIN);
        CODEC_VALUE(codec, basin->proof);
        CODEC_VALUE(codec, basin->estimate);
        CODEC_VALUE(codec, basin->is);
        codec_require(codec, (uint32_t)basin->is.state < BASIN_STATE_COUNT);
        noise_transfer(&basin->noise, history, codec);
        codec_optional_doubles(codec, &basin->covariance, history->dim * history->dim);
    }
    row_tree_transfer(&registry->optima, count, codec);
    row_tree_transfer(&registry->landmarks, 1, codec);
    codec_optional_index(codec, &registry->curved_region, count);
    CODEC_VALUE(codec, registry->seen);
    CODEC_VALUE(codec, registry->core->sure_best);
    codec_require(codec, registry->seen.leader < count || registry->seen.best == -INFINITY);
    codec_require(codec, !registry->seen.exact || history->best != NO_ROW);
}
