#include "master/search/basins/listing.h"

#include "common/base/memory.h"
#include "master/search/basins/regions.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

static bool is_one_step_apart(const struct search_problem *problem, const double *point,
                              const double *other) {
    double stepped2 = 0;
    for (size_t i = 0; i < problem->dim; i++) {
        const struct axis *axis = &problem->axes[i];
        if (axis->step == 0 || point[i] == other[i])
            continue;
        /* A few levels are alternatives rather than a scale. */
        if (axis_levels(axis) < 6 ||
            domain_neighbour(axis, point[i], other[i] > point[i] ? 1 : -1) != other[i])
            return false;
        stepped2 += pow(point[i] - other[i], 2);
    }
    return vector_distance2(problem->dim, point, other) < 10 * stepped2;
}

/* A valley that runs across a parameter's steps has a best point on each of them. */
static bool is_stair(const struct atlas *atlas, const struct basin *basin) {
    const struct history *history = &atlas->core->history;
    struct row_query query = row_query_near(history_point(history, basin->row));
    struct row_match better;
    query.least_reward = basin->is.reward + atlas_scale(atlas).tolerance;
    return atlas_nearest(atlas, query, 1, &better) && history->violations[better.row] == 0 &&
           is_one_step_apart(&atlas->core->problem, query.point,
                             history_point(history, better.row));
}

static bool has_steps(const struct search_problem *problem) {
    for (size_t i = 0; i < problem->dim; i++)
        if (problem->axes[i].step > 0)
            return true;
    return false;
}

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
           (0.025 + fmin(3 * spread, 0.05)) * sqrt((double)history->dim);
}

/* An unfinished descent may never have been compared with the basin that it is in, as one of the
 * two was still running. */
static size_t drop_echoes(const struct atlas *atlas, size_t count, struct optimum *optima) {
    double tolerance = atlas_scale(atlas).tolerance;
    for (size_t i = count; i-- > 0;) {
        size_t twin = optima[i].converged ? count : 0;
        while (twin < count && (twin == i || !may_be_twins(atlas, &optima[i], &optima[twin])))
            twin++;
        if (twin == count)
            continue;
        bool ahead =
            optima[i].reward > optima[twin].reward + (optima[twin].converged ? tolerance : 0);
        if (ahead)
            optima[twin] = optima[i];
        optima[i] = optima[--count];
    }
    return count;
}

size_t listing_optima(const struct atlas *atlas, struct optimum **optima) {
    const struct history *history = &atlas->core->history;
    double wanted = atlas_scale(atlas).wanted;
    bool stepped = has_steps(&atlas->core->problem);
    size_t count = 0;
    *optima = NEW(struct optimum, atlas->count + 1);
    for (size_t i = 0; i < atlas->count; i++) {
        const struct basin *basin = &atlas->basins[i];
        if (basin->is.reward >= wanted && is_credible(atlas, basin) &&
            !(stepped && is_stair(atlas, basin)))
            (*optima)[count++] =
                (struct optimum){.row = basin->row,
                                 .reward = basin->is.reward,
                                 .standard_error = basin->is.repeats ? basin->is.standard_error : 0,
                                 .repeats = basin->is.repeats ? basin->is.repeats : 1,
                                 .cluster = (int32_t)i,
                                 .converged = basin->is.state == BASIN_CONVERGED};
    }
    count = regions_thin(atlas, count, *optima);
    count = drop_stalls(atlas, count, *optima);
    count = drop_echoes(atlas, count, *optima);
    if (!count && history->best != NO_ROW)
        (*optima)[count++] = (struct optimum){.row = history->best,
                                              .reward = history->rewards[history->best],
                                              .standard_error = atlas->seen.noise,
                                              .repeats = 1,
                                              .cluster = NO_CLUSTER};
    return count;
}
