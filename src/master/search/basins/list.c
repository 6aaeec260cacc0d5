#include "master/search/basins/list.h"

#include "common/base/memory.h"
#include "master/search/basins/check.h"
#include "master/search/basins/members.h"
#include "master/search/basins/proof.h"
#include "master/search/basins/regions.h"

/* While most descents are new, an unfinished one is listed as soon as it has a forecast. */
static const double mostly_new = 0.5;
/* Otherwise it must be this close to its bottom: in spread, or as a share of the span. */
static const double arrived_spread = 1e-3, arrived_share = 1e-4;
/* Points where a model got stuck, or whose evidence is weak, are listed only above this many
 * sounder optima, and only this many of them. */
enum { ENOUGH_SOUND = 3, MOST_STALLS = 8 };
/* An unfinished descent's optimum may lie this many spreads away. */
static const double spreads_to_go = 3;
/* Valley tests can miss a twin along an idle parameter, and then optima this close are the same. */
static const double idle_reach = 1e-3;
/* In standard deviations: the best of many single samples meets a constraint in the mean. */
static const double sure_margin = 5;
/* Optima this close are the same in any case. */
static const double least_reach = 1e-4;

static bool is_credible(const struct registry *registry, const struct basin *basin,
                        double novelty) {
    if (!basin_stands(basin) || basin->is.doubtful ||
        registry->core->history.violations[basin->row] > 0)
        return false;
    bool noisy = basin->noise.random || (registry->seen.noisy_constraints && !basin->is.exact) ||
                 (registry->seen.noisy && basin->is.state != BASIN_CONVERGED);
    if (noisy && !basin->is.repeats)
        return false;
    struct reward_scale scale = registry_scale(registry);
    double to_best = scale.best - basin->is.reward;
    if (basin_is_final(basin) || (noisy && to_best <= basin_tolerance(basin)))
        return true;
    /* Without a forecast, a model's small spread may only show how dense the samples are. */
    bool narrow = basin->estimate.spread < arrived_spread &&
                  (basin->estimate.population || isfinite(basin->estimate.remaining));
    if (basin->is.reward > registry->seen.best || narrow)
        return true;
    return novelty > mostly_new &&
           (isfinite(basin->estimate.remaining) || to_best < arrived_share * scale.span);
}

/* Weak evidence is enough for the first, as no better optimum draws it. */
static bool is_proven(const struct registry *registry, size_t index, size_t first, double best) {
    const struct basin *basin = &registry->basins[index];
    if (basin_has_converged(basin))
        return index == first || check_confirms(registry, index, best);
    return basin->is.state == BASIN_ACTIVE && basin->estimate.arrived && basin->is.reward >= best &&
           (!basin->estimate.tentative ||
            basin->is.reward > registry->seen.best + basin_tolerance(basin));
}

static double reach_of(const struct registry *registry, const struct basin *basin, bool converged) {
    const struct search_core *core = registry->core;
    double unknown = sameness_default_reach(core);
    if (!converged || basin->is.state == BASIN_ACTIVE)
        return unknown / 2 +
               fmin(spreads_to_go * basin->estimate.spread * sqrt((double)core->problem.dim),
                    unknown);
    if (basin->estimate.tentative)
        return basin->flat.extent == FLAT_NOWHERE ? TENTATIVE_REACH : unknown;
    return core_has_idle(core) ? idle_reach : least_reach;
}

static bool is_stall(const struct registry *registry, const struct optimum *optimum) {
    return optimum->cluster != NO_CLUSTER && !optimum->converged &&
           basin_is_final(&registry->basins[optimum->cluster]) &&
           regions_find(registry, (size_t)optimum->cluster) == NO_BASIN;
}

static struct claim claim_of_sample(const struct search_core *core, size_t row) {
    return (struct claim){
        {.row = row, .reward = core->history.rewards[row], .repeats = 1, .cluster = NO_CLUSTER},
        sameness_default_reach(core) / 2};
}

/* The best sample may be one that no descent has gone on from, such as the user's start point. */
static size_t add_best_sample(const struct registry *registry, size_t count, struct claim *claims) {
    const struct history *history = &registry->core->history;
    if (history->best == NO_ROW || (registry->seen.noisy && count) ||
        registry->seen.noisy_constraints)
        return count;
    double reward = history->rewards[history->best];
    for (size_t i = 0; i < count; i++)
        if (claims[i].optimum.reward + claims[i].optimum.tolerance >= reward)
            return count;
    claims[count] = claim_of_sample(registry->core, history->best);
    return count + 1;
}

static bool is_clear_of_noise(const struct history *history, const struct noise *noise,
                              size_t row) {
    for (size_t j = 0; j < history->n_constraints; j++)
        if (!(history_excesses(history, row)[j] + sure_margin * noise_of_constraint(noise, j) <= 0))
            return false;
    return row_succeeded(history, row);
}

/* Under noisy constraints every basin can fail its last repeats. That leaves the best sample that
 * is inside them beyond doubt, by the noise of the last basin in which it was measured. */
static size_t add_sure_sample(const struct registry *registry, struct claim *claims) {
    const struct history *history = &registry->core->history;
    const struct basin *basin = registry->basins + registry->count - 1;
    while (basin > registry->basins && !(basin->is.repeats && basin->noise.constraints))
        basin--;
    size_t best = NO_ROW;
    for (size_t row = 0; row < history->count; row++)
        if (is_clear_of_noise(history, &basin->noise, row) &&
            (best == NO_ROW || history_better(history, row, best)))
            best = row;
    if (best != NO_ROW)
        claims[0] = claim_of_sample(registry->core, best);
    return best != NO_ROW;
}

/* The best converged basin, if it ties with the best of all; else NO_BASIN. */
static size_t find_first(const struct registry *registry, size_t count, const struct claim *claims,
                         double best) {
    size_t first = NO_BASIN;
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const struct basin *basin = &registry->basins[claims[i].optimum.cluster];
        double margin = basin->noise.random ? 0 : basin_tolerance(basin);
        if (basin_has_converged(basin) && basin->is.reward >= best - margin &&
            basin->is.reward > most) {
            most = basin->is.reward;
            first = (size_t)claims[i].optimum.cluster;
        }
    }
    return first;
}

size_t list_optima(const struct registry *registry, double novelty, size_t n_guesses,
                   const struct claim *guesses, struct optimum **optima) {
    struct claim *claims = NEW(struct claim, registry->count + n_guesses + 1);
    size_t count = 0, listed = 0, sound = 0;
    double best = -INFINITY;
    for (size_t i = 0; i < registry->count; i++)
        if (is_credible(registry, &registry->basins[i], novelty) && registry_wants(registry, i)) {
            claims[count++].optimum.cluster = (int32_t)i;
            best = fmax(best, registry->basins[i].is.reward);
        }
    size_t first = find_first(registry, count, claims, best);
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)claims[i].optimum.cluster;
        bool converged = is_proven(registry, index, first, best);
        claims[i] = (struct claim){registry_optimum(registry, index, converged),
                                   reach_of(registry, &registry->basins[index], converged)};
    }
    count = members_thin(registry, count, claims);
    if (!count && registry->seen.noisy_constraints)
        count = add_sure_sample(registry, claims);
    for (size_t i = 0; i < n_guesses && !(registry->seen.noisy && count); i++)
        claims[count++] = guesses[i];
    count = add_best_sample(registry, count, claims);
    count = sameness_keep_distinct(registry->core, count, claims);
    *optima = NEW(struct optimum, count);
    for (size_t i = 0; i < count; i++) {
        bool stall = is_stall(registry, &claims[i].optimum) &&
                     claims[i].optimum.reward < best - claims[i].optimum.tolerance;
        if (!stall || (sound < ENOUGH_SOUND && listed - sound < MOST_STALLS))
            (*optima)[listed++] = claims[i].optimum;
        sound += !stall;
    }
    free(claims);
    return listed;
}
