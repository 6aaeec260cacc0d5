#include "master/search/auto/noise.h"

#include "master/search/domain.h"
#include "master/search/numerics/linalg.h"

static size_t repeat_count(const struct search_core *core) {
    return (size_t)clamp((double)core->problem.budget / 50, 3, 10);
}

void noise_check_consider(struct noise_check *check, const struct atlas *atlas) {
    const struct search_core *core = atlas->core;
    const struct history *history = &core->history;
    double due = fmin((double)core->problem.budget / 3, 30 * (double)history->dim + 60);
    bool rough = atlas->seen.roughness > 0;
    if (check->row != NO_ROW || history->best == NO_ROW ||
        !(rough || (double)core->spent >= fmin(due, domain_size(&core->problem))))
        return;
    check->row = history->best;
    batch_begin(&check->batch, STAGE_REPEAT);
    double *point = batch_add(&check->batch);
    vector_copy(history->dim, point, history_point(history, check->row));
}

void noise_check_advance(struct noise_check *check, struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    size_t row = check->batch.rows[0];
    if (check->batch.count > 1) {
        noise_absorb_repeats(atlas, &check->batch, NULL);
        /* The roughness seen so far may have been the noise. */
        atlas->seen.roughness = 0;
        atlas->seen.descents = 0;
    } else if (row_succeeded(history, row) &&
               fabs(history->rewards[row] - history->rewards[check->row]) >
                   0.01 * atlas_scale(atlas).tolerance) {
        noise_plan_repeats(atlas->core, history_point(history, row), &check->batch);
        return;
    } else {
        atlas->seen.steady = true;
    }
    batch_begin(&check->batch, STAGE_REPEAT);
}

void noise_plan_repeats(const struct search_core *core, const double *point, struct batch *batch) {
    batch_begin(batch, STAGE_REPEAT);
    for (size_t k = 0; k < repeat_count(core); k++) {
        double *copy = batch_add(batch);
        vector_copy(batch->dim, copy, point);
        domain_repair(&core->problem, copy);
    }
}

void noise_absorb_repeats(struct atlas *atlas, const struct batch *batch, struct basin *basin) {
    const struct history *history = &atlas->core->history;
    double count = 0, mean = 0, squares = 0;
    size_t shown = NO_ROW;
    for (size_t k = 0; k < batch->count; k++) {
        size_t row = batch->rows[k];
        if (!row_succeeded(history, row))
            continue;
        double change = history->rewards[row] - mean;
        mean += change / ++count;
        squares += change * (history->rewards[row] - mean);
        if (shown == NO_ROW || history->violations[row] < history->violations[shown])
            shown = row;
    }
    if (count < 2)
        return;
    /* Old measurements fade, as the noise near the optima is the one that matters. */
    double mass = fmin(atlas->seen.noise_mass, 30);
    atlas->seen.noise_mass = mass + count - 1;
    atlas->seen.noise = sqrt((mass * pow(atlas->seen.noise, 2) + squares) / atlas->seen.noise_mass);
    if (!basin)
        return;
    /* A few repeats can agree by luck, so the pooled variance counts as a few more. */
    double variance = (squares + 3 * pow(atlas->seen.noise, 2)) / (count + 2);
    basin->row = shown;
    basin->is.reward = mean;
    basin->is.standard_error = sqrt(variance / count);
    basin->is.repeats = (uint64_t)count;
}

bool noise_needs_the_rest(const struct atlas *atlas) {
    const struct search_core *core = atlas->core;
    size_t reserve =
        (repeat_count(core) + 4) * (1 + core->problem.in_flight / 4) + 2 * core->problem.dim;
    return atlas->seen.noise > 0 &&
           (double)core->spent + fmin((double)reserve, 0.2 * (double)core->problem.budget) >=
               (double)core->problem.budget;
}
