#include "master/search/core/noise.h"

#include "common/base/memory.h"
#include "master/search/basins/listing.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

enum { MOST_FINALISTS = 12, LEAST_BUDGET = 20 };

static size_t repeat_count(const struct search_core *core) {
    return (size_t)clamp((double)core->problem.budget / 100, 3, 12);
}

static double budget_left(const struct search_core *core) {
    return (double)core->problem.budget - (double)core->spent;
}

static double final_reserve(const struct search_core *core) {
    return fmin((double)(MOST_FINALISTS * repeat_count(core)), 0.1 * (double)core->problem.budget);
}

bool noise_needs_the_rest(const struct atlas *atlas) {
    const struct search_core *core = atlas->core;
    size_t wrap_up = 2 * repeat_count(core) + 2 * core->problem.dim + 4 * core->problem.in_flight;
    return atlas->seen.noise > 0 &&
           budget_left(core) <=
               final_reserve(core) + fmin((double)wrap_up, 0.1 * (double)core->problem.budget);
}

void noise_check_init(struct noise_check *check, size_t dim) {
    *check = (struct noise_check){.batch.dim = dim, .row = NO_ROW, .finalist = NO_BASIN};
}

void noise_check_free(struct noise_check *check) {
    batch_free(&check->batch);
    free(check->finalists);
}

/* Once a descent meets roughness, or a while into the run. A space that the budget covers is
 * covered first. */
static bool first_repeat_is_due(const struct atlas *atlas) {
    const struct search_core *core = atlas->core;
    double budget = (double)core->problem.budget, size = domain_size(&core->problem);
    if (core->history.best == NO_ROW || budget < LEAST_BUDGET)
        return false;
    if (size <= budget)
        return (double)core->spent >= size;
    return atlas->seen.roughness > 0 ||
           (double)core->spent >= fmin(budget / 3, 30 * (double)core->problem.dim + 60);
}

static void choose_finalists(struct noise_check *check, const struct atlas *atlas) {
    struct optimum *optima = NULL;
    size_t count = listing_optima(atlas, &optima);
    size_t most = (size_t)fmax(budget_left(atlas->core), 0) / repeat_count(atlas->core);
    shortlist_rank(count, optima);
    RESERVE(check->finalists, check->finalists_capacity, count);
    check->n_finalists = 0;
    for (size_t i = count < most ? count : most; i-- > 0;)
        if (optima[i].cluster != NO_CLUSTER)
            check->finalists[check->n_finalists++] = (size_t)optima[i].cluster;
    check->final_budget = atlas->core->problem.budget;
    free(optima);
}

void noise_check_consider(struct noise_check *check, const struct atlas *atlas) {
    const struct search_core *core = atlas->core;
    const struct history *history = &core->history;
    if (check->batch.count)
        return;
    if (check->row == NO_ROW && first_repeat_is_due(atlas)) {
        check->row = history->best;
        batch_begin(&check->batch, STAGE_REPEAT);
        vector_copy(history->dim, batch_add(&check->batch), history_point(history, check->row));
        return;
    }
    if (atlas->seen.noise > 0 && check->final_budget != core->problem.budget &&
        budget_left(core) <= final_reserve(core))
        choose_finalists(check, atlas);
    if (check->n_finalists) {
        check->finalist = check->finalists[--check->n_finalists];
        noise_plan_repeats(core, history_point(history, atlas->basins[check->finalist].row),
                           &check->batch);
    }
}

void noise_check_advance(struct noise_check *check, struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    size_t row = check->batch.rows[0];
    if (check->finalist != NO_BASIN) {
        noise_absorb_repeats(atlas, &check->batch, &atlas->basins[check->finalist]);
        check->finalist = NO_BASIN;
    } else if (check->batch.count > 1) {
        noise_absorb_repeats(atlas, &check->batch, &(struct basin){0});
        /* The roughness seen so far may have been the noise. */
        atlas->seen.roughness = 0;
        atlas->seen.descents = 0;
    } else if (!row_succeeded(history, row)) {
        check->row = atlas->seen.failures < 100 ? NO_ROW : check->row;
    } else if (fabs(history->rewards[row] - history->rewards[check->row]) >
               0.01 * atlas_scale(atlas).tolerance) {
        noise_plan_repeats(atlas->core, history_point(history, row), &check->batch);
        return;
    } else {
        atlas->seen.steady = true;
    }
    batch_begin(&check->batch, STAGE_REPEAT);
}

void noise_check_transfer(struct noise_check *check, const struct atlas *atlas,
                          struct codec *codec) {
    batch_transfer(&check->batch, &atlas->core->history, codec);
    codec_optional_index(codec, &check->row, atlas->core->history.count);
    codec_optional_index(codec, &check->finalist, atlas->count);
    CODEC_ARRAY(codec, check->finalists, check->n_finalists, check->finalists_capacity);
    for (size_t i = 0; i < check->n_finalists; i++)
        codec_require(codec, check->finalists[i] < atlas->count);
    CODEC_VALUE(codec, check->final_budget);
    codec_require(codec, check->row != NO_ROW || !check->batch.count);
}

void noise_plan_repeats(const struct search_core *core, const double *point, struct batch *batch) {
    batch_begin(batch, STAGE_REPEAT);
    for (size_t k = 0; k < repeat_count(core); k++) {
        double *copy = batch_add(batch);
        vector_copy(batch->dim, copy, point);
        domain_repair(&core->problem, copy);
    }
}

size_t noise_absorb_repeats(struct atlas *atlas, const struct batch *batch, struct basin *basin) {
    const struct history *history = &atlas->core->history;
    double count = 0, mean = batch_mean_reward(batch, history), squares = 0;
    size_t shown = NO_ROW;
    for (size_t k = 0; k < batch->count; k++) {
        size_t row = batch->rows[k];
        if (!row_succeeded(history, row))
            continue;
        count++;
        squares += pow(history->rewards[row] - mean, 2);
        if (shown == NO_ROW || history->violations[row] < history->violations[shown])
            shown = row;
    }
    if (count < 2)
        return basin->row;
    /* Old measurements fade, as the noise near the optima is the one that matters. */
    double mass = fmin(atlas->seen.noise_mass, 30);
    atlas->seen.noise_mass = mass + count - 1;
    atlas->seen.noise = sqrt((mass * pow(atlas->seen.noise, 2) + squares) / atlas->seen.noise_mass);
    /* A few repeats can agree by luck, so the pooled variance counts as three more. */
    double variance = (squares + 3 * pow(atlas->seen.noise, 2)) / (count + 2);
    basin->is.reward = mean;
    basin->is.standard_error = sqrt(variance / count);
    basin->is.repeats = (uint64_t)count;
    return shown;
}
