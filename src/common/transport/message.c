#include "common/transport/message.h"

#include "common/base/memory.h"

#include <string.h>

static void transfer_new_text(struct codec *codec, char **text) {
    size_t length = codec->loading ? 0 : strlen(*text);
    codec_length(codec, &length, 1);
    if (codec->loading)
        *text = NEW(char, length + 1);
    codec_bytes(codec, *text, length);
}

static void transfer_text(struct codec *codec, char *text, size_t room) {
    size_t length = codec->loading ? 0 : strnlen(text, room - 1);
    codec_index(codec, &length, room);
    codec_bytes(codec, text, length);
    text[length] = '\0';
}

void message_source(struct codec *codec, struct config_source *source) {
    transfer_new_text(codec, &source->path);
    transfer_new_text(codec, &source->folder);
    transfer_new_text(codec, &source->text);
    codec_length(codec, &source->n_overrides, sizeof(size_t));
    if (codec->loading)
        source->overrides = NEW(char *, source->n_overrides);
    for (size_t i = 0; i < source->n_overrides; i++)
        transfer_new_text(codec, &source->overrides[i]);
}

void message_error(struct codec *codec, struct error *error) {
    CODEC_VALUE(codec, error->kind);
    transfer_text(codec, error->message, sizeof error->message);
}

void message_result(struct codec *codec, struct simulation *result, double *outputs,
                    size_t n_outputs) {
    size_t status = result->status;
    codec_index(codec, &status, SAMPLE_STATUS_COUNT);
    result->status = (enum sample_status)status;
    CODEC_VALUE(codec, result->started);
    CODEC_VALUE(codec, result->seconds);
    transfer_text(codec, result->message, sizeof result->message);
    codec_doubles(codec, outputs, n_outputs);
}
