/* The append-only record of a launch: every result as it arrives, and the order in which the
 * searches were asked and told. Each record has a checksum, so damage costs only what it hits. */
#pragma once

#include "common/archive/samples.h"
#include "common/base/codec.h"
#include "common/base/error.h"

#include <stdio.h>

#define JOURNAL_VERSION 1
#define JOURNAL_MAX_SLOTS (1U << 21)

struct journal_header {
    uint64_t id; /* one more than the previous launch's */
    uint64_t first_row;
    uint32_t n_values, n_outputs, n_contexts;
    uint32_t problem; /* see problem_checksum */
};

enum journal_kind {
    JOURNAL_ASK,    /* a search was asked for a point */
    JOURNAL_RESULT, /* a simulation ended */
    JOURNAL_USE,  /* a result became a row, and its search was told of any trial that it settled */
    JOURNAL_CASE, /* a further case of a trial became a job */
    JOURNAL_KIND_COUNT,
};

/* A slot names a job from its ASK or CASE to its USE. */
struct journal_record {
    enum journal_kind kind;
    uint32_t slot;
    uint8_t answer;          /* ASK: the search's enum ask_status */
    uint32_t point_checksum; /* ASK */
    uint64_t row;            /* USE */
    /* ASK: the context. RESULT: all but the objective and violation. USE: those and the status. */
    struct sample sample;
};

/* Appends the record's bytes to a saving codec. */
void journal_encode(struct codec *out, const struct journal_header *header,
                    const struct journal_record *record);
void journal_encode_header(struct codec *out, const struct journal_header *header);

struct journal_reader {
    struct journal_header header;
    FILE *file;
    uint64_t position, end; /* the end is fixed on opening, though a live journal grows */
    uint64_t damaged_at;    /* the first unreadable byte with sound records after it, or 0 */
    uint64_t torn_bytes;    /* unreadable bytes at the very end, as a kill leaves them */
    unsigned char *payload;
    double *numbers;
    char message[256];
};

enum journal_state {
    JOURNAL_SOUND,
    JOURNAL_ABSENT,   /* or killed before its header was whole */
    JOURNAL_HEADLESS, /* the header is damaged */
    JOURNAL_NEWER,
};

/* Takes over the stream, which may be NULL, and reads the header. Close the reader in any case. */
enum journal_state journal_open(struct journal_reader *reader, FILE *file);
/* Reads records from a stream without a header. */
void journal_open_records(struct journal_reader *reader, const struct journal_header *header,
                          FILE *file);
void journal_seek(struct journal_reader *reader, uint64_t offset);
/* Skips what is unreadable. The record's pointers are valid until the next call. */
bool journal_next(struct journal_reader *reader, struct journal_record *record);
void journal_close(struct journal_reader *reader);
/* Sets the error for JOURNAL_NEWER, and returns false. */
bool journal_refuse_newer(const char *path, struct error *error);
