#include "master/search/basins/proof.h"

#include "master/search/basins/sameness.h"

/* A shift goes this share of the way to the rival, which is short of the ridge. Towards a clearly
 * better one it goes no farther than the second number: more passes more pits, and more ridges. */
static const double towards_share = 0.3, longest_clear_shift = 0.03;
/* In shifts: a descent has come back if it ends this near the optimum, and is adrift if it ends
 * this near its start. */
static const double back_share = 0.4, adrift_share = 0.7;
/* If it ends at another point this near its start, that counts against the optimum. */
static const double stray_share = 1.5;
/* A proof still stands when a new rival is as far away as the last, within this factor. */
static const double same_rival = 0.7;
/* The tree knows only single samples, which lie up to this many deviations below their means. */
static const double sample_luck = 3;
/* So close to the best and yet no tie, in tolerances, it may have stopped early in its valley. */
static const double near_tie = 2000;
/* A descent that ends this near a refuted optimum has stopped at the same trap. */
static const double same_trap = 1e-3;
/* An optimum inherits the proof of one that lies within this share of the way to its rival. */
static const double same_place = 0.15;
/* A proof that ends elsewhere shows nothing, and is tried again. */
enum { MOST_TRIES = 3, RIVALS_SEEN = 16 };

bool proof_find_rival(const struct registry *registry, size_t index, struct row_match *rival) {
    const struct basin *basin = &registry->basins[index];
    struct row_query query = row_query_at(&registry->core->history, basin->row);
    struct row_match matches[RIVALS_SEEN];
    query.least_reward =
        basin->is.reward - basin_tolerance(basin) - sample_luck * basin->noise.reward;
    size_t count = registry_nearest(registry, query, RIVALS_SEEN, matches);
    for (size_t k = 0; k < count; k++) {
        size_t other = matches[k].label;
        double distance = core_distance(registry->core, basin->row, matches[k].row);
        *rival = (struct row_match){matches[k].row, other, distance * distance};
        if (other != index && registry->core->history.violations[rival->row] == 0 &&
            !registry_clearly_better(registry, index, other) &&
            (distance > TENTATIVE_REACH || registry_clearly_better(registry, other, index)))
            return true;
    }
    return false;
}

static bool is_refuted(const void *registry, size_t row, size_t label) {
    const struct basin *basin = &((const struct registry *)registry)->basins[label];
    return basin->proof.refuted && basin->row == row;
}

void proof_review(struct registry *registry, size_t index) {
    struct basin *basin = &registry->basins[index];
    double gap = registry->seen.best - basin->is.reward;
    if (gap > registry_tie_margin(registry, index, index) &&
        gap < near_tie * basin->estimate.tolerance &&
        registry->core->problem.options.tolerance == 0 && !basin->estimate.population)
        registry_note_tentative(registry, index);
    struct row_query query = row_query_at(&registry->core->history, basin->row);
    struct row_match trap;
    query.accept = is_refuted;
    query.context = registry;
    if (basin->estimate.tentative && gap > basin_tolerance(basin) &&
        row_tree_nearest(&registry->optima, query, 1, &trap) &&
        core_distance(registry->core, basin->row, trap.row) < same_trap &&
        registry_ties(registry, index, trap.label))
        registry_settle(registry, index, BASIN_MERGED);
}

void proof_inherit(struct registry *registry, size_t index, size_t other) {
    struct basin *heir = &registry->basins[index], *known = &registry->basins[other];
    if (core_distance(registry->core, heir->row, known->row) < same_place * known->proof.gap)
        heir->proof = known->proof;
    heir->proof.drifts = known->proof.drifts;
}

/* Under noise one return can be luck. */
bool proof_holds(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    struct row_match rival;
    return !basin->estimate.tentative ||
           (basin->proof.returns > basin->proof.drifts + basin->noise.random &&
            proof_find_rival(registry, index, &rival) &&
            fabs(log(sqrt(rival.distance2) / basin->proof.gap)) < -log(same_rival));
}

/* Without a rival it is tried once all the same, as a second descent often gets further. */
bool proof_is_due(const struct registry *registry, size_t index) {
    const struct proof *proof = &registry->basins[index].proof;
    struct row_match rival;
    return proof->tries - proof->returns < MOST_TRIES && !proof_holds(registry, index) &&
           (!proof->tries || proof_find_rival(registry, index, &rival));
}

/* Only a long shift shows whether noise has left two points in one flat valley. */
double proof_shift(const struct registry *registry, size_t index, const struct row_match *rival) {
    if (!rival)
        return longest_clear_shift;
    double length = towards_share * sqrt(rival->distance2);
    bool is_clear = registry->basins[index].noise.reward == 0 &&
                    registry_clearly_better(registry, rival->label, index);
    return is_clear ? fmin(length, longest_clear_shift) : length;
}

size_t proof_next_stairs(const struct registry *registry, size_t index) {
    const struct search_problem *problem = &registry->core->problem;
    const struct basin *basin = &registry->basins[index];
    int32_t left = basin->proof.stairs / 2;
    for (size_t i = 0; i < problem->dim && basin->is.reward >= registry->seen.best; i++)
        if (sameness_has_stairs(problem, i) && registry->core->effects[i] != EFFECT_NONE &&
            left-- == 0)
            return i;
    return problem->dim;
}

bool proof_judge(struct registry *registry, const struct check_result *result) {
    const struct search_core *core = registry->core;
    struct basin *basin = &registry->basins[result->basin],
                 *landed = &registry->basins[result->landed];
    struct proof *proof = &basin->proof;
    double shift = core_distance(core, basin->row, result->start);
    bool ties = registry_ties(registry, result->basin, result->landed);
    bool better = registry_clearly_better(registry, result->landed, result->basin);
    bool back = core_distance(core, basin->row, landed->row) < back_share * shift;
    bool adrift = !back && result->converged && result->rival_gap > 0 &&
                  core_distance(core, result->start, landed->row) < adrift_share * shift;
    /* A long shift may have crossed a real ridge. */
    bool is_long = shift > 2 * longest_clear_shift;
    bool beaten =
        is_long ? (better && back) || (adrift && (better || (ties && basin->noise.reward > 0)))
                : better;
    if (beaten && (better || basin->flat.region == NO_BASIN) &&
        registry_is_current(registry, result->basin, basin->row)) {
        basin->proof.refuted = better;
        registry_settle(registry, result->basin, BASIN_MERGED);
    }
    if (result->check == CHECK_STAIRS) {
        proof->stairs++;
    } else if (result->rival_gap > 0 && result->converged && ties && back) {
        proof->returns++;
        proof->gap = result->rival_gap;
    } else if (result->converged && result->rival_gap > 0 &&
               core_distance(core, result->start, landed->row) < stray_share * shift) {
        landed->proof.drifts = ++proof->drifts;
    }
    proof->tries += result->check == CHECK_PROOF;
    return !basin_stands(basin) ||
           (result->converged && registry_better(registry, result->landed, result->basin));
}
