#include "master/search/descent/arrival.h"

#include "master/search/basins/regions.h"

/* The estimate falls faster than it rises, as the lowest valleys are the ones that matter. */
static void note_barrier(struct atlas *atlas, double depth) {
    double known = atlas->seen.barrier;
    if (depth > 0 && known > 0)
        atlas->seen.barrier *= pow(fmax(depth / known, 0.01), depth < known ? 0.4 : 0.15);
    else if (depth > 0)
        atlas->seen.barrier = depth;
}

static void note_distinct(struct descent *descent, struct atlas *atlas, double depth) {
    if (descent->now.n_compared < MOST_COMPARED)
        descent->now.compared[descent->now.n_compared++] = descent->valley.basin;
    if (descent->ending == BASIN_CONVERGED)
        note_barrier(atlas, depth);
}

static bool was_compared(const struct descent *descent, size_t basin) {
    for (size_t i = 0; i < descent->now.n_compared; i++)
        if (descent->now.compared[i] == basin)
            return true;
    return false;
}

static bool ended_smoothly(const struct basin *basin, size_t state) {
    return state == BASIN_CONVERGED && !basin->is.population;
}

/* The depth of a valley that means nothing. A solver's jitter, which repeats do not reveal, pits a
 * basin's floor with shallow dips: those are not separate answers. */
static double slack_between(const struct descent *descent, const struct atlas *atlas,
                            const struct basin *other, double distance) {
    const struct basin *basin = &atlas->basins[descent->basin];
    struct reward_scale scale = atlas_scale(atlas);
    bool smooth =
        ended_smoothly(basin, descent->ending) && ended_smoothly(other, (size_t)other->is.state);
    bool close = distance < 0.05 * sqrt((double)atlas->core->problem.dim);
    return !smooth && close ? fmax(scale.tolerance, 3e-3 * scale.span) : scale.tolerance;
}

/* It looks again after each test, as other descents may have stopped nearby meanwhile. */
static bool choose_test(struct descent *descent, const struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    const struct basin *basin = &atlas->basins[descent->basin];
    struct reward_scale scale = atlas_scale(atlas);
    struct row_match matches[MOST_COMPARED + 1];
    size_t count = descent_neighbours(descent, atlas, NO_ROW, matches), next = 0;
    while (next < count && was_compared(descent, matches[next].label))
        next++;
    if (next == count || descent->now.n_compared == MOST_COMPARED)
        return false;
    size_t other = matches[next].label;
    double distance = history_distance(history, basin->row, matches[next].row);
    bool near = distance < 3 * descent_spread(descent) * sqrt((double)history->dim);
    bool matters = basin->is.reward >= scale.wanted || descent->ending == BASIN_ROUGH;
    if (!near && !(matters && next < (history->dim > 3 ? 3 : 1)))
        return false;
    bool ahead = basin_better(atlas, descent->basin, other), noisy = atlas->seen.noise > 0;
    const struct basin *worse = ahead ? &atlas->basins[other] : basin;
    descent->valley = (struct valley_test){
        .from = worse->row,
        .to = ahead ? basin->row : matches[next].row,
        .basin = other,
        .needed = distance < 1e-7 || !matters ? 0
                  : near || noisy             ? 1
                                              : 4,
        .copies = noisy && worse->is.repeats ? 7 : 0,
        .rule = {.from_reward = worse->is.reward,
                 .slack = !noisy ? slack_between(descent, atlas, &atlas->basins[other], distance)
                                 : (worse->is.repeats ? 1.7 : 5) * atlas->seen.noise}};
    return true;
}

/* Returns whether this descent's basin is the one that goes. */
static bool merge(struct descent *descent, struct atlas *atlas) {
    size_t other = descent->valley.basin;
    struct basin *known = &atlas->basins[other];
    if (!basin_better(atlas, descent->basin, other)) {
        double lead = known->is.reward - atlas->basins[descent->basin].is.reward;
        if (descent->ending == BASIN_CONVERGED && lead < atlas_scale(atlas).tolerance)
            known->is.state = BASIN_CONVERGED;
        return true;
    }
    descent->now.refound = true;
    if (known->is.state != BASIN_ROUGH)
        descent->now.absorbed_reward = fmax(descent->now.absorbed_reward, known->is.reward);
    /* A stall that edges past a converged optimum does not undo its convergence. */
    if (known->is.state == BASIN_CONVERGED &&
        atlas->basins[descent->basin].is.reward - known->is.reward < atlas_scale(atlas).tolerance)
        descent->ending = BASIN_CONVERGED;
    atlas_absorb(atlas, descent->basin, other);
    return false;
}

bool arrival_advance(struct descent *descent, struct atlas *atlas) {
    do {
        enum valley_result result =
            valley_test_advance(&descent->valley, atlas->core, &descent->batch);
        if (result == VALLEY_PROBING)
            return true;
        size_t other = descent->valley.basin;
        if (result == VALLEY_FOUND || !atlas_is_current(atlas, other, atlas->basins[other].row) ||
            (descent->ending == BASIN_CONVERGED && regions_join(atlas, descent->basin, other))) {
            note_distinct(descent, atlas, result == VALLEY_FOUND ? descent->valley.depth : 0);
        } else if (merge(descent, atlas)) {
            descent->ending = BASIN_MERGED;
            return false;
        }
    } while (choose_test(descent, atlas));
    return false;
}

bool arrival_begin(struct descent *descent, struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    const struct valley_test *last = &descent->valley;
    /* The last test of its heading may already have found the valley. */
    if (last->depth > 3 * atlas->seen.noise &&
        valley_test_covers(last, history, descent->best, last->to))
        note_distinct(descent, atlas,
                      last->depth + history->rewards[descent->best] - last->rule.from_reward);
    return choose_test(descent, atlas) && arrival_advance(descent, atlas);
}
