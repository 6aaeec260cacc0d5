#include "common/base/codec.h"

#include "common/base/memory.h"

#include <stdint.h>
#include <string.h>

struct codec codec_saver(void) {
    return (struct codec){0};
}

struct codec codec_loader(const void *bytes, size_t size) {
    return (struct codec){.loading = true, .input = bytes, .size = size};
}

bool codec_require(struct codec *codec, bool valid) {
    if (codec->loading && !valid)
        codec->failed = true;
    return !codec->failed;
}

void codec_bytes(struct codec *codec, void *bytes, size_t size) {
    if (size == 0)
        return;
    if (!codec->loading) {
        RESERVE(codec->output, codec->capacity, codec->size + size);
        memcpy(codec->output + codec->size, bytes, size);
        codec->size += size;
    } else if (codec_require(codec, size <= codec->size - codec->position)) {
        memcpy(bytes, codec->input + codec->position, size);
        codec->position += size;
    } else {
        memset(bytes, 0, size);
    }
}

void codec_doubles(struct codec *codec, double *values, size_t count) {
    codec_bytes(codec, values, count * sizeof *values);
}

void codec_flag(struct codec *codec, bool *flag) {
    unsigned char byte = !codec->loading && *flag;
    CODEC_VALUE(codec, byte);
    *flag = byte != 0;
}

void codec_index(struct codec *codec, size_t *index, size_t limit) {
    CODEC_VALUE(codec, *index);
    if (!codec_require(codec, *index < limit))
        *index = 0;
}

void codec_optional_index(struct codec *codec, size_t *index, size_t limit) {
    CODEC_VALUE(codec, *index);
    if (!codec_require(codec, *index == SIZE_MAX || *index < limit))
        *index = SIZE_MAX;
}

void codec_length(struct codec *codec, size_t *length, size_t item_size) {
    codec_index(codec, length, (codec->size - codec->position) / (item_size ? item_size : 1) + 1);
}

void *codec_array(struct codec *codec, void *items, size_t *count, size_t *capacity, size_t size) {
    codec_length(codec, count, size);
    if (codec->loading)
        items = memory_reserve(items, capacity, *count, size);
    codec_bytes(codec, items, *count * size);
    return items;
}

void codec_expect(struct codec *codec, double value) {
    double saved = value;
    CODEC_VALUE(codec, saved);
    codec_require(codec, saved == value);
}

void codec_optional_doubles(struct codec *codec, double **values, size_t count) {
    bool present = *values;
    codec_flag(codec, &present);
    if (present && codec->loading)
        *values = NEW(double, count);
    codec_doubles(codec, *values, present ? count : 0);
}
