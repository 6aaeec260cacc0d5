#include "common/archive/journal.h"

#include "common/base/memory.h"
#include "common/config/config.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

/* The header and each record are a frame and then a payload, in the machine's byte order. */
struct frame {
    unsigned char marker[4];
    uint32_t size, checksum; /* of the payload */
};

static const unsigned char MARKER[4] = {0xF5, 'm', 'm', 'j'};
enum {
    MAX_NUMBERS = CONFIG_MAX_VALUES + CONFIG_MAX_OUTPUTS + CONFIG_MAX_TRACE_TERMS,
    MAX_PAYLOAD = MAX_NUMBERS * sizeof(double) + 1024,
};

static size_t frame_begin(struct codec *out) {
    struct frame frame = {0};
    CODEC_VALUE(out, frame);
    return out->size;
}

static void frame_end(struct codec *out, size_t payload) {
    struct frame frame = {.size = (uint32_t)(out->size - payload)};
    memcpy(frame.marker, MARKER, sizeof MARKER);
    frame.checksum = (uint32_t)crc32_z(0, out->output + payload, frame.size);
    memcpy(out->output + payload - sizeof frame, &frame, sizeof frame);
}

/* Later versions must keep the version in front. */
static void transfer_header(struct codec *codec, uint32_t *version, struct journal_header *header) {
    CODEC_VALUE(codec, *version);
    CODEC_VALUE(codec, header->id);
    CODEC_VALUE(codec, header->first_row);
    CODEC_VALUE(codec, header->n_values);
    CODEC_VALUE(codec, header->n_outputs);
    CODEC_VALUE(codec, header->n_contexts);
    CODEC_VALUE(codec, header->problem);
    codec_require(codec,
                  header->n_values <= CONFIG_MAX_VALUES && header->n_outputs <= CONFIG_MAX_OUTPUTS);
}

void journal_encode_header(struct codec *out, const struct journal_header *header) {
    struct journal_header copy = *header;
    uint32_t version = JOURNAL_VERSION;
    size_t payload = frame_begin(out);
    transfer_header(out, &version, &copy);
    frame_end(out, payload);
}

/* When loading, the sample points to the reader's room. */
static void transfer_result(struct codec *codec, const struct journal_header *header,
                            struct sample *sample) {
    CODEC_VALUE(codec, sample->context);
    CODEC_VALUE(codec, sample->cluster);
    CODEC_VALUE(codec, sample->worker);
    CODEC_VALUE(codec, sample->status);
    CODEC_VALUE(codec, sample->stage);
    CODEC_VALUE(codec, sample->started);
    CODEC_VALUE(codec, sample->seconds);
    codec_doubles(codec, (double *)sample->values, header->n_values);
    codec_doubles(codec, (double *)sample->outputs, header->n_outputs);
    uint8_t length = codec->loading ? 0 : (uint8_t)strnlen(sample->message, UINT8_MAX);
    CODEC_VALUE(codec, length);
    codec_bytes(codec, (char *)sample->message, length);
    if (codec->loading)
        ((char *)sample->message)[length] = '\0';
    if (codec->loading ? codec->position < codec->size
                       : sample->trial > 0 || sample->traces.count > 0) {
        CODEC_VALUE(codec, sample->case_index);
        CODEC_VALUE(codec, sample->trial);
    }
    if (codec->loading && !codec->failed) /* the trace terms fill the rest */
        sample->traces = (struct trace_terms){sample->outputs + header->n_outputs,
                                              (codec->size - codec->position) / sizeof(double)};
    if (sample->traces.count &&
        codec_require(codec, sample->traces.count <= CONFIG_MAX_TRACE_TERMS))
        codec_doubles(codec, (double *)sample->traces.values, sample->traces.count);
}

static bool transfer_record(struct codec *codec, const struct journal_header *header,
                            struct journal_record *record) {
    struct sample *sample = &record->sample;
    uint8_t kind = (uint8_t)record->kind;
    CODEC_VALUE(codec, kind);
    CODEC_VALUE(codec, record->slot);
    if (!codec_require(codec, kind < JOURNAL_KIND_COUNT && record->slot < JOURNAL_MAX_SLOTS))
        return false;
    record->kind = kind;
    if (kind == JOURNAL_ASK) {
        CODEC_VALUE(codec, sample->context);
        CODEC_VALUE(codec, record->answer);
        CODEC_VALUE(codec, record->point_checksum);
    } else if (kind == JOURNAL_RESULT) {
        transfer_result(codec, header, sample);
    } else if (kind == JOURNAL_USE) {
        CODEC_VALUE(codec, record->row);
        CODEC_VALUE(codec, sample->status);
        CODEC_VALUE(codec, sample->objective);
        CODEC_VALUE(codec, sample->violation);
    }
    return codec_require(
        codec, codec->position == codec->size && (uint32_t)sample->context < header->n_contexts &&
                   sample->status < SAMPLE_STATUS_COUNT && sample->stage < STAGE_COUNT);
}

void journal_encode(struct codec *out, const struct journal_header *header,
                    const struct journal_record *record) {
    struct journal_record copy = *record;
    size_t payload = frame_begin(out);
    transfer_record(out, header, &copy);
    frame_end(out, payload);
}

void journal_open_records(struct journal_reader *reader, const struct journal_header *header,
                          FILE *file) {
    *reader = (struct journal_reader){.header = *header, .file = file};
    reader->payload = NEW(unsigned char, MAX_PAYLOAD);
    reader->numbers = NEW(double, MAX_NUMBERS);
    if (file && fseeko(file, 0, SEEK_END) == 0)
        reader->end = (uint64_t)ftello(file);
    journal_seek(reader, 0);
}

void journal_seek(struct journal_reader *reader, uint64_t offset) {
    reader->position = offset < reader->end ? offset : reader->end;
    if (reader->file && fseeko(reader->file, (off_t)reader->position, SEEK_SET) != 0)
        reader->position = reader->end;
}

/* Reads the frame at the position, which it leaves for the caller to advance. */
static bool read_frame(struct journal_reader *reader, struct codec *payload) {
    struct frame frame;
    uint64_t left = reader->end - reader->position;
    if (left < sizeof frame || fread(&frame, sizeof frame, 1, reader->file) != 1 ||
        memcmp(frame.marker, MARKER, sizeof MARKER) != 0 || frame.size > MAX_PAYLOAD ||
        frame.size > left - sizeof frame ||
        fread(reader->payload, 1, frame.size, reader->file) != frame.size)
        return false;
    *payload = codec_loader(reader->payload, frame.size);
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return true; /* a fuzzer cannot guess checksums */
#else
    return frame.checksum == crc32_z(0, reader->payload, frame.size);
#endif
}

enum journal_state journal_open(struct journal_reader *reader, FILE *file) {
    journal_open_records(reader, &(struct journal_header){0}, file);
    struct codec payload = codec_saver();
    journal_encode_header(&payload, &reader->header);
    free(payload.output);
    if (reader->end < payload.size)
        return JOURNAL_ABSENT;
    if (!read_frame(reader, &payload))
        return JOURNAL_HEADLESS;
    uint32_t version = 0;
    transfer_header(&payload, &version, &reader->header);
    reader->position = sizeof(struct frame) + payload.size;
    if (version > JOURNAL_VERSION)
        return JOURNAL_NEWER;
    return payload.failed ? JOURNAL_HEADLESS : JOURNAL_SOUND;
}

static void skip_to_marker(struct journal_reader *reader) {
    journal_seek(reader, reader->position + 1);
    while (reader->position < reader->end && getc(reader->file) != MARKER[0])
        reader->position++;
    journal_seek(reader, reader->position);
}

bool journal_next(struct journal_reader *reader, struct journal_record *record) {
    uint64_t start = reader->position;
    for (; reader->position < reader->end; skip_to_marker(reader)) {
        *record =
            (struct journal_record){.sample = {.values = reader->numbers,
                                               .outputs = reader->numbers + reader->header.n_values,
                                               .message = reader->message,
                                               .objective = NAN,
                                               .violation = NAN}};
        struct codec payload;
        if (read_frame(reader, &payload) && transfer_record(&payload, &reader->header, record)) {
            if (reader->position > start && !reader->damaged_at)
                reader->damaged_at = start ? start : 1;
            reader->position += sizeof(struct frame) + payload.size;
            return true;
        }
    }
    reader->torn_bytes += reader->end - start;
    return false;
}

void journal_close(struct journal_reader *reader) {
    if (reader->file)
        fclose(reader->file);
    free(reader->payload);
    free(reader->numbers);
    *reader = (struct journal_reader){0};
}

bool journal_refuse_newer(const char *path, struct error *error) {
    return error_set(error, ERROR_USAGE,
                     "%s has a newer format than the version %d that this mmopt reads; use a newer "
                     "mmopt",
                     path, JOURNAL_VERSION);
}
