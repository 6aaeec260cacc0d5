#include "master/search/auto/listing.h"

#include "common/base/memory.h"
#include "master/search/auto/regions.h"
#include "master/search/numerics/linalg.h"

/* A descent that is under way is more likely a repeat than a find once most descents are. */
static bool is_credible(const struct atlas *atlas, const struct basin *basin) {
    if (!basin_stands(basin) || atlas->core->history.violations[basin->row] > 0)
        return false;
    if (atlas->seen.noise > 0)
        return basin->is.repeats > 0 && basin->is.state != BASIN_ACTIVE;
    if (basin->is.state != BASIN_ACTIVE || basin->is.resumes)
        return true;
    return basin->is.reward > atlas->seen.best + atlas_scale(atlas).tolerance ||
           (basin->is.separate && atlas->seen.novelty > 0.7 &&
            basin->is.evaluations > 2 * atlas->core->problem.dim + 2);
}

/* A point where a model got stuck is a candidate only while there is little better to choose. */
static size_t drop_stalls(const struct atlas *atlas, size_t count, struct optimum *optima) {
    double *rewards = NEW(double, count), bar = -INFINITY;
    size_t sound = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        if (atlas->basins[optima[i].cluster].is.state != BASIN_ROUGH || optima[i].flat)
            rewards[sound++] = optima[i].reward;
    if (sound >= 3)
        bar = values_quantile(sound, rewards, 1 - 2 / ((double)sound - 1));
    for (size_t i = 0; i < count; i++)
        if (atlas->basins[optima[i].cluster].is.state != BASIN_ROUGH || optima[i].flat ||
            optima[i].reward > bar)
            optima[kept++] = optima[i];
    free(rewards);
    return kept;
}

static bool may_be_twins(const struct atlas *atlas, const struct optimum *first,
                         const struct optimum *second) {
    const struct history *history = &atlas->core->history;
    double spread =
        fmax(atlas->basins[first->cluster].is.spread, atlas->basins[second->cluster].is.spread);
    return history_distance(history, first->row, second->row) <
           (0.01 + 3 * spread) * sqrt((double)history->dim);
}

/* A descent may be cut short before it has been compared with the basin that it is in. */
static size_t drop_echoes(const struct atlas *atlas, size_t count, struct optimum *optima) {
    double tolerance = atlas_scale(atlas).tolerance;
    for (size_t i = count; i-- > 0;) {
        if (atlas->basins[optima[i].cluster].is.state != BASIN_ACTIVE)
            continue;
        size_t twin = 0;
        while (twin < count && (twin == i || !may_be_twins(atlas, &optima[i], &optima[twin])))
            twin++;
        if (twin == count)
            continue;
        if (optima[i].reward > optima[twin].reward + tolerance)
            optima[twin] = optima[i];
        optima[i] = optima[--count];
    }
    return count;
}

size_t listing_optima(const struct atlas *atlas, struct optimum **optima) {
    const struct history *history = &atlas->core->history;
    double wanted = atlas_scale(atlas).wanted;
    size_t count = 0;

    *optima = NEW(struct optimum, atlas->count + 1);
    for (size_t i = 0; i < atlas->count; i++) {
        const struct basin *basin = &atlas->basins[i];
        if (basin->is.reward >= wanted && is_credible(atlas, basin))
            (*optima)[count++] =
                (struct optimum){.row = basin->row,
                                 .reward = basin->is.reward,
                                 .standard_error = basin->is.repeats ? basin->is.standard_error : 0,
                                 .repeats = basin->is.repeats ? basin->is.repeats : 1,
                                 .cluster = (int32_t)i,
                                 .converged = basin->is.state == BASIN_CONVERGED};
    }
    count = drop_echoes(atlas, count, *optima);
    count = regions_thin(atlas, count, *optima);
    count = drop_stalls(atlas, count, *optima);
    if (!count && history->best != NO_ROW)
        (*optima)[count++] = (struct optimum){.row = history->best,
                                              .reward = history->rewards[history->best],
                                              .standard_error = atlas->seen.noise,
                                              .repeats = 1,
                                              .cluster = NO_CLUSTER};
    return count;
}
