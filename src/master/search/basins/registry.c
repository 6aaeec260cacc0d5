#include "master/search/basins/registry.h"

#include "common/base/memory.h"

void atlas_init(struct atlas *atlas, struct search_core *core) {
    *atlas = (struct atlas){.core = core,
                            .optima.history = &core->history,
                            .landmarks.history = &core->history,
                            .curved_region = NO_BASIN,
                            .seen = {.best = -INFINITY, .shared = -INFINITY, .novelty = 1}};
}

void atlas_free(struct atlas *atlas) {
    for (size_t i = 0; i < atlas->count; i++)
        free(atlas->basins[i].covariance);
    free(atlas->basins);
    row_tree_free(&atlas->optima);
    row_tree_free(&atlas->landmarks);
}

size_t atlas_add_basin(struct atlas *atlas, size_t row, double spread) {
    RESERVE(atlas->basins, atlas->capacity, atlas->count + 1);
    atlas->basins[atlas->count] = (struct basin){.row = row,
                                                 .region = NO_BASIN,
                                                 .is = {.reward = atlas->core->history.rewards[row],
                                                        .spread = spread,
                                                        .remaining = INFINITY}};
    return atlas->count++;
}

/* A single noisy sample was picked for being lucky. */
static double trusted_reward(const struct atlas *atlas, const struct basin *basin) {
    if (!basin_stands(basin) || atlas->core->history.violations[basin->row] > 0)
        return -INFINITY;
    return basin->is.reward -
           (basin->is.repeats ? basin->is.standard_error : 4 * atlas->seen.noise);
}

void atlas_settle(struct atlas *atlas, size_t index, enum basin_state state) {
    struct basin *basin = &atlas->basins[index];
    bool was_running = basin->is.state == BASIN_ACTIVE;
    bool moved = !basin->is.resumes || basin->is.settled_row != basin->row;
    basin->is.settled_row = basin->row;
    bool may_fall = atlas->seen.noise > 0 || (state == BASIN_BLOCKED && basin->is.resumes);
    basin->is.state = state;
    if (was_running && moved)
        row_tree_add(&atlas->landmarks, basin->row, 0);
    if (basin_stands(basin) && moved)
        row_tree_add(&atlas->optima, basin->row, index);
    if (!basin_stands(basin)) {
        free(basin->covariance);
        basin->covariance = NULL;
    }
    if (may_fall)
        atlas->seen.best = -INFINITY;
    for (size_t i = may_fall ? 0 : index; i < (may_fall ? atlas->count : index + 1); i++)
        if (atlas->basins[i].is.state != BASIN_ACTIVE)
            atlas->seen.best = fmax(atlas->seen.best, trusted_reward(atlas, &atlas->basins[i]));
    atlas_log(atlas, index);
}

void atlas_absorb(struct atlas *atlas, size_t basin, size_t worse) {
    struct basin *heir = &atlas->basins[basin], *merged = &atlas->basins[worse];
    heir->is.funnel_tries = fmax(heir->is.funnel_tries, merged->is.funnel_tries);
    bool same_optimum = merged->is.state == BASIN_CONVERGED &&
                        heir->is.reward - merged->is.reward <= 2 * atlas_scale(atlas).tolerance;
    if (heir->region == NO_BASIN && same_optimum) {
        heir->region = merged->region;
        heir->is.flatness = merged->is.flatness;
        heir->is.returns = merged->is.returns;
    }
    atlas_settle(atlas, worse, BASIN_MERGED);
}

bool basin_shares_the_lead(const struct atlas *atlas, const struct basin *basin) {
    struct reward_scale scale = atlas_scale(atlas);
    return fmin(basin->is.reward, atlas->seen.shared) >= scale.best - scale.tolerance;
}

bool basin_better(const struct atlas *atlas, size_t basin, size_t other) {
    const struct basin *first = &atlas->basins[basin], *second = &atlas->basins[other];
    const double *violations = atlas->core->history.violations;
    if (violations[first->row] != violations[second->row])
        return violations[first->row] < violations[second->row];
    if (!first->is.repeats != !second->is.repeats)
        return first->is.repeats;
    return first->is.reward > second->is.reward;
}

bool atlas_is_current(const struct atlas *atlas, size_t index, size_t row) {
    const struct basin *basin = &atlas->basins[index];
    return basin->row == row && basin_stands(basin) && basin->is.state != BASIN_ACTIVE;
}

static bool is_current(const void *atlas, size_t row, size_t label) {
    return atlas_is_current(atlas, label, row);
}

size_t atlas_nearest(const struct atlas *atlas, struct row_query query, size_t most,
                     struct row_match *matches) {
    query.accept = is_current;
    query.context = atlas;
    return row_tree_nearest(&atlas->optima, query, most, matches);
}

struct reward_scale atlas_scale(const struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    double best = atlas->seen.best;
    /* The best sample is as good as an optimum, unless it may be lucky or border on failures. */
    if (atlas->seen.steady && !atlas->seen.failures && history->best != NO_ROW &&
        history->violations[history->best] == 0)
        best = history->rewards[history->best];
    bool known = isfinite(best);
    struct reward_scale scale =
        known ? core_reward_scale_at(atlas->core, best) : core_reward_scale(atlas->core);
    scale.tolerance = fmax(scale.tolerance, 2 * atlas->seen.noise);
    scale.wanted = known ? scale.wanted - 3 * atlas->seen.noise : -INFINITY;
    return scale;
}

enum cluster_state basin_cluster_state(const struct basin *basin) {
    static const enum cluster_state states[BASIN_STATE_COUNT] = {CLUSTER_ACTIVE, CLUSTER_PAUSED,
                                                                 CLUSTER_PAUSED, CLUSTER_CONVERGED,
                                                                 CLUSTER_MERGED, CLUSTER_PAUSED};
    return states[basin->is.state];
}

void atlas_log(const struct atlas *atlas, size_t index) {
    const struct basin *basin = &atlas->basins[index];
    core_log_cluster(atlas->core, (int32_t)index, basin_cluster_state(basin), basin->is.reward,
                     basin->is.spread);
}

void atlas_transfer(struct atlas *atlas, struct codec *codec) {
    size_t count = atlas->count, square = atlas->core->problem.dim * atlas->core->problem.dim;
    codec_length(codec, &count, sizeof atlas->basins->is);
    if (codec->loading)
        atlas->basins = NEW(struct basin, atlas->count = atlas->capacity = count);
    for (size_t i = 0; i < count && !codec->failed; i++) {
        struct basin *basin = &atlas->basins[i];
        bool shaped = basin->covariance;
        codec_index(codec, &basin->row, atlas->core->history.count);
        codec_optional_index(codec, &basin->region, count);
        CODEC_VALUE(codec, basin->is);
        codec_require(codec, (uint32_t)basin->is.state < BASIN_STATE_COUNT);
        codec_flag(codec, &shaped);
        if (shaped && codec->loading)
            basin->covariance = NEW(double, square);
        codec_doubles(codec, basin->covariance, shaped ? square : 0);
    }
    row_tree_transfer(&atlas->optima, count, codec);
    row_tree_transfer(&atlas->landmarks, 1, codec);
    codec_optional_index(codec, &atlas->curved_region, count);
    sinks_transfer(&atlas->sinks, &atlas->core->history, codec);
    CODEC_VALUE(codec, atlas->seen);
}
