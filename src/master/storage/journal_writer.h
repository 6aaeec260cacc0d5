/* Appends to the journal. Records are queued in memory, and written either by the caller or by a
 * thread of its own, for a caller that must not wait for a stalled file system. Any thread may call
 * it. After the first failure it writes no more. */
#pragma once

#include "common/base/codec.h"
#include "common/base/error.h"

#include <stdint.h>

struct journal_writer;

/* Touches no file yet. The path must outlive the writer. Returns NULL on error. */
struct journal_writer *journal_writer_create(const char *path, struct error *error);
/* Accepts NULL. */
void journal_writer_free(struct journal_writer *writer);

/* Replaces the file by an empty one. Nothing may be flushed before. */
void journal_writer_open(struct journal_writer *writer);
/* Flushes and syncs. Later records are dropped. */
void journal_writer_close(struct journal_writer *writer);

/* Queues records and empties the codec. Returns the journal's length with them. */
uint64_t journal_writer_queue(struct journal_writer *writer, struct codec *records);
/* Hands the queued records to the system, after which they outlive this process. */
void journal_writer_flush(struct journal_writer *writer);
/* Has the writer's thread do that. */
void journal_writer_flush_soon(struct journal_writer *writer);
/* Waits this long at most, and returns whether the journal has reached this length. */
bool journal_writer_await(struct journal_writer *writer, uint64_t length, double seconds);
/* Forces what has been flushed to disk. Not at the same time as closing. */
void journal_writer_sync(struct journal_writer *writer);
/* False if a write has failed. */
bool journal_writer_check(struct journal_writer *writer, struct error *error);
