#include "master/search/descent/state.h"

#include "common/base/memory.h"
#include "master/search/numerics/linalg.h"

struct descent *descent_create(size_t dim, struct descent_plan plan, size_t source) {
    struct descent *descent = NEW(struct descent, 1);
    *descent = (struct descent){.plan = plan,
                                .basin = plan.basin,
                                .best = plan.start,
                                .marked = plan.start,
                                .source = source,
                                .batch.dim = dim,
                                .waiting.dim = dim,
                                .now = {.logged_reward = -INFINITY,
                                        .earlier_reward = -INFINITY,
                                        .tested_row = NO_ROW,
                                        .tested_gap = INFINITY,
                                        .absorbed_reward = -INFINITY}};
    return descent;
}

void descent_destroy(struct descent *descent) {
    if (!descent)
        return;
    model_descent_free(&descent->model);
    policy_descent_free(&descent->policy);
    batch_free(&descent->batch);
    batch_free(&descent->waiting);
    free(descent);
}

double descent_spread(const struct descent *descent) {
    double root = sqrt((double)descent->batch.dim);
    if (descent->modelling)
        return descent->model.near.fitted.unit / root;
    return descent->has_policy ? cma_spread(&descent->policy.cma) : descent->plan.radius / root;
}

void descent_covariance(const struct descent *descent, double *covariance) {
    size_t dim = descent->batch.dim;
    double variance = pow(descent_spread(descent), 2);
    if (descent->modelling) {
        for (size_t i = 0; i < dim * dim; i++)
            covariance[i] = descent->model.near.metric[i] / variance;
        matrix_invert(dim, covariance);
    } else if (descent->has_policy) {
        cma_covariance(&descent->policy.cma, covariance);
    } else {
        matrix_set_identity(dim, covariance, variance);
    }
}

/* In the metric that makes the descent's own basin round. */
static double shaped_distance2(const struct descent *descent, const struct history *history,
                               size_t row) {
    const double *here = history_point(history, descent->best);
    const double *there = history_point(history, row), *metric = descent->model.near.metric;
    double sum = 0;
    for (size_t i = 0; i < history->dim; i++)
        for (size_t j = 0; j < history->dim; j++)
            sum += (there[i] - here[i]) * *metric++ * (there[j] - here[j]);
    return sum;
}

size_t descent_neighbours(const struct descent *descent, const struct atlas *atlas,
                          size_t better_than, struct row_match *matches) {
    const struct history *history = &atlas->core->history;
    struct row_query query = row_query_near(history_point(history, descent->best));
    query.better_than = better_than;
    struct row_match nearest[MOST_COMPARED + 1];
    size_t count = atlas_nearest(atlas, query, LENGTH(nearest), nearest);
    for (size_t i = 0; i < count; i++) {
        if (descent->modelling)
            nearest[i].distance2 =
                sqrt(nearest[i].distance2 * shaped_distance2(descent, history, nearest[i].row));
        row_matches_insert(matches, i, count, nearest[i]);
    }
    return count;
}

/* Each phase relies on parts that a damaged checkpoint might lack. */
static bool is_consistent(const struct descent *descent) {
    if (descent->basin == NO_BASIN)
        return (descent->phase == PHASE_HEADING || descent->phase == PHASE_SHIFT) &&
               !descent->modelling && !descent->has_policy;
    if (descent->phase == PHASE_POLICY || descent->phase == PHASE_HANDOVER)
        return descent->has_policy;
    if (descent->phase == PHASE_MODEL || descent->phase == PHASE_CONFIRM)
        return descent->modelling;
    return descent->phase > PHASE_SHIFT && (descent->modelling || descent->has_policy);
}

void descent_transfer(struct descent *descent, const struct atlas *atlas, struct codec *codec) {
    const struct history *history = &atlas->core->history;
    CODEC_VALUE(codec, descent->plan);
    CODEC_VALUE(codec, descent->now);
    codec_optional_index(codec, &descent->basin, atlas->count);
    codec_index(codec, &descent->best, history->count);
    codec_index(codec, &descent->marked, history->count);
    codec_index(codec, &descent->phase, PHASE_DONE);
    codec_index(codec, &descent->ending, BASIN_STATE_COUNT);
    codec_flag(codec, &descent->modelling);
    codec_flag(codec, &descent->has_policy);
    codec_require(codec, descent->plan.start < history->count && is_consistent(descent));
    codec_require(codec, descent->plan.like < atlas->count ||
                             (descent->plan.like == NO_BASIN && descent->plan.shift == 0));
    if (!codec_require(codec, descent->now.n_compared <= MOST_COMPARED && atlas->count))
        return;
    if (descent->modelling && codec->loading)
        model_descent_init(&descent->model, history, descent->best, 1);
    if (descent->modelling)
        model_descent_transfer(&descent->model, history, codec);
    if (descent->has_policy && codec->loading)
        policy_descent_init(&descent->policy, history->dim, history_point(history, descent->best),
                            1, NULL, 0);
    if (descent->has_policy)
        policy_descent_transfer(&descent->policy, codec);
    valley_test_transfer(&descent->valley, history, atlas->count, codec);
    batch_transfer(&descent->batch, history, codec);
    batch_transfer(&descent->waiting, history, codec);
    codec_require(codec, descent->batch.count > (descent->phase == PHASE_POLICY));
}
