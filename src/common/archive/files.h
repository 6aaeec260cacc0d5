/* The files beside an archive. */
#pragma once

#include "common/base/error.h"

/* Symbolic links are resolved, so every name of an archive leads to the same files. */
struct archive_files {
    char *archive, *journal, *lock, *temporary, *stop;
};

struct archive_files archive_files_of(const char *path);
void archive_files_free(struct archive_files *files);

/* Keeps a file that is about to be replaced, under an unused name that ends in the suffix. Returns
 * that name for the caller to free, or NULL on error. */
char *archive_files_keep(const char *path, const char *suffix, struct error *error);
/* Forces a file or folder to disk. Sets errno on failure. */
bool archive_files_sync(const char *path);
/* The same for the folder of a file, so that its name survives a power cut. */
bool archive_files_sync_name(const char *path);
/* Makes NFS forget that this name did not exist, which it otherwise remembers for up to a minute.
 */
void archive_files_refresh_name(const char *path);
