#include "common/archive/files.h"

#include "common/archive/archive.h"
#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct archive_files archive_files_of(const char *path) {
    char *resolved = realpath(path, NULL);
    if (!resolved)
        resolved = memory_printf("%s", path);
    return (struct archive_files){
        .archive = resolved,
        .journal = memory_printf("%s.journal", resolved),
        .lock = memory_printf("%s.lock", resolved),
        .temporary = memory_printf("%s.tmp", resolved),
        .stop = memory_printf("%s.stop", resolved),
    };
}

void archive_files_free(struct archive_files *files) {
    free(files->archive);
    free(files->journal);
    free(files->lock);
    free(files->temporary);
    free(files->stop);
    *files = (struct archive_files){0};
}

bool archive_request_stop(const char *path, struct error *error) {
    if (!archive_is_live(path))
        return access(path, F_OK) == 0
                   ? error_set(error, ERROR_RUNTIME, "no job is running on %s", path)
                   : error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
    struct archive_files files = archive_files_of(path);
    int descriptor = open(files.stop, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        error_set(error, ERROR_RUNTIME, "cannot create %s: %s", files.stop, strerror(errno));
    else
        close(descriptor);
    archive_files_free(&files);
    return descriptor >= 0;
}

char *archive_files_keep(const char *path, const char *suffix, struct error *error) {
    char *name = memory_printf("%s.%s", path, suffix);
    for (int number = 2; access(name, F_OK) == 0; number++) {
        free(name);
        name = memory_printf("%s.%d.%s", path, number, suffix);
    }
    if (link(path, name) == 0 || rename(path, name) == 0)
        return name;
    error_set(error, ERROR_RUNTIME, "cannot rename %s to %s: %s", path, name, strerror(errno));
    free(name);
    return NULL;
}

bool archive_files_sync(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* Some file systems cannot sync a folder. */
    bool done = fsync(descriptor) == 0 || errno == EINVAL;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return done;
}

bool archive_files_sync_name(const char *path) {
    char *copy = memory_printf("%s", path);
    bool done = archive_files_sync(dirname(copy));
    free(copy);
    return done;
}

/* Opening a folder revalidates it; see "close-to-open cache consistency" in nfs(5). */
void archive_files_refresh_name(const char *path) {
    char *copy = memory_printf("%s", path);
    int descriptor = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        close(descriptor);
    free(copy);
}
