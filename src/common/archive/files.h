/* The files beside an archive, and the lock that gives one job the right to write them. */
#pragma once

#include "common/base/error.h"

/* Symbolic links are resolved, so every name of an archive leads to the same files. */
struct archive_files {
    char *archive, *journal, *lock, *temporary, *stop;
    int lock_descriptor; /* -1 unless held */
};

struct archive_files archive_files_of(const char *path);
/* Also gives up the lock. */
void archive_files_free(struct archive_files *files);

/* Waits a few seconds for another job's lock, as ranks outlive a killed launcher. */
bool archive_files_lock(struct archive_files *files, struct error *error);
bool archive_files_stop_requested(const struct archive_files *files);
/* Keeps a file that is about to be replaced, under an unused name that ends in the suffix. Returns
 * that name for the caller to free, or NULL on error. */
char *archive_files_keep(const char *path, const char *suffix, struct error *error);
/* Forces a file or folder to disk. Sets errno on failure. */
bool archive_files_sync(const char *path);
/* The same for the folder of a file, so that its name survives a power cut. */
bool archive_files_sync_name(const char *path);
