/* Writes a run's files. Its thread syncs the journal and writes checkpoints, so that no worker
 * waits for the disk. Any thread may call it. After the first failure it writes no more. */
#pragma once

#include "common/archive/archive.h"
#include "common/archive/files.h"
#include "common/base/codec.h"

struct saver;

/* Writes the archive and starts a new journal after it. Returns NULL on error. */
struct saver *saver_start(const struct archive_files *files, struct archive *archive,
                          struct error *error);
/* Finishes what it is writing. Accepts NULL. */
void saver_stop(struct saver *saver);

/* Queues journal records and empties the codec. Returns the journal's length with them. */
uint64_t saver_log(struct saver *saver, struct codec *records);
/* Hands the queued records to the system, after which they outlive this process. */
void saver_flush(struct saver *saver);

/* Writes the archive in the background; the saver must not be busy. It takes over the findings and
 * the checkpoint's bytes. Until it is done, the sample table may gain rows but must not grow. */
void saver_checkpoint(struct saver *saver, struct archive *archive);
bool saver_busy(struct saver *saver);
void saver_wait(struct saver *saver);
/* The seconds that it last took to write the archive. */
double saver_cost(struct saver *saver);
/* False if any write has failed. */
bool saver_check(struct saver *saver, struct error *error);
