/* Writes a run's files while it lasts. Its thread syncs the journal and writes checkpoints, so that
 * no worker waits for the disk. Any thread may call it. */
#pragma once

#include "common/archive/archive.h"
#include "common/archive/lock.h"
#include "master/storage/journal_writer.h"

struct saver;

/* Touches no file yet. The files and the lock must outlive it. Returns NULL on error. */
struct saver *saver_create(const struct archive_files *files, struct archive_lock *lock,
                           struct error *error);
/* Accepts NULL. */
void saver_free(struct saver *saver);
struct journal_writer *saver_journal(struct saver *saver);

/* Writes the archive and starts a new journal after it. Returns whether that succeeded. */
bool saver_begin(struct saver *saver, struct archive *archive);
/* Finishes what it is writing and writes no more, whatever other threads go on to ask. Returns
 * whether saver_begin had been called. */
bool saver_end(struct saver *saver);

/* Writes the archive in the background; the saver must not be busy. It takes over the findings and
 * the checkpoint's bytes. Until it is done, the sample table may gain rows but must not grow. */
void saver_checkpoint(struct saver *saver, struct archive *archive);
bool saver_busy(struct saver *saver);
void saver_wait(struct saver *saver);
/* The seconds that it last took to write the archive. */
double saver_cost(struct saver *saver);
/* False if any write has failed. */
bool saver_check(struct saver *saver, struct error *error);
