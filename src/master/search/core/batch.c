#include "master/search/core/batch.h"

#include "common/base/memory.h"

#include <string.h>

void batch_begin(struct batch *batch, enum stage stage) {
    batch->count = batch->issued = batch->answered = batch->optional = 0;
    batch->stage = stage;
    batch->is_test = batch->repeat = false;
}

static void make_room(struct batch *batch, size_t count) {
    if (batch->rows && count <= batch->capacity)
        return;
    RESERVE(batch->rows, batch->capacity, count);
    batch->points = memory_resize(batch->points, batch->capacity * batch->dim, sizeof(double));
}

void batch_begin_test(struct batch *batch) {
    batch_begin(batch, STAGE_PROBE);
    batch->is_test = true;
}

double *batch_add(struct batch *batch) {
    make_room(batch, batch->count + 1);
    batch->rows[batch->count] = NO_ROW;
    return batch->points + batch->count++ * batch->dim;
}

void batch_add_row(struct batch *batch, const struct history *history, size_t row) {
    memcpy(batch_add(batch), history_point(history, row), batch->dim * sizeof(double));
    batch->rows[batch->count - 1] = row;
}

void batch_add_repeats(struct batch *batch, const double *point, size_t count) {
    batch->repeat = true;
    while (count-- > 0)
        memcpy(batch_add(batch), point, batch->dim * sizeof *point);
}

double batch_mean_reward(const struct batch *batch, const struct history *history) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (row_succeeded(history, batch->rows[i])) {
            sum += history->rewards[batch->rows[i]];
            count++;
        }
    return sum / count;
}

void batch_free(struct batch *batch) {
    free(batch->points);
    free(batch->rows);
    *batch = (struct batch){.dim = batch->dim};
}

void batch_transfer(struct batch *batch, const struct history *history, struct codec *codec) {
    size_t stage = batch->stage;
    codec_index(codec, &stage, STAGE_COUNT);
    batch->stage = (enum stage)stage;
    codec_flag(codec, &batch->is_test);
    codec_flag(codec, &batch->repeat);
    codec_length(codec, &batch->count, batch->dim * sizeof(double));
    make_room(batch, batch->count);
    codec_index(codec, &batch->issued, batch->count + 1);
    codec_index(codec, &batch->answered, batch->issued + 1);
    codec_index(codec, &batch->optional, batch->count ? batch->count : 1);
    codec_doubles(codec, batch->points, batch->count * batch->dim);
    for (size_t i = 0; i < batch->count; i++)
        codec_optional_index(codec, &batch->rows[i], history->count);
}
