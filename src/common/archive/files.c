#include "common/archive/files.h"

#include "common/archive/archive.h"
#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_ATTEMPTS = 80, LOCK_PAUSE_MICROSECONDS = 50000 };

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
        .lock_descriptor = -1,
    };
}

void archive_files_free(struct archive_files *files) {
    if (files->lock && files->lock_descriptor >= 0) {
        unlink(files->stop);
        unlink(files->lock);
        close(files->lock_descriptor);
    }
    free(files->archive);
    free(files->journal);
    free(files->lock);
    free(files->temporary);
    free(files->stop);
    *files = (struct archive_files){.lock_descriptor = -1};
}

/* Returns 0 or an errno, which is EAGAIN if another job holds the lock. */
static int try_lock(struct archive_files *files) {
    int descriptor = open(files->lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat held, named;
    int cause = 0;
    if (fcntl(descriptor, F_OFD_SETLK, &whole) != 0)
        cause = errno == EACCES ? EAGAIN : errno;
    /* The last holder may have removed the file after it was opened here. */
    else if (fstat(descriptor, &held) != 0 || stat(files->lock, &named) != 0 ||
             held.st_ino != named.st_ino)
        cause = EAGAIN;
    if (cause)
        close(descriptor);
    else
        files->lock_descriptor = descriptor;
    return cause;
}

bool archive_files_lock(struct archive_files *files, struct error *error) {
    int cause = try_lock(files);
    for (int attempt = 0; cause == EAGAIN && attempt < LOCK_ATTEMPTS; attempt++) {
        usleep(LOCK_PAUSE_MICROSECONDS);
        cause = try_lock(files);
    }
    if (cause == EAGAIN)
        return error_set(error, ERROR_RUNTIME,
                         "%s is in use by another running job; wait for it, end it with `mmopt "
                         "stop`, or set another run.archive",
                         files->archive);
    if (cause == ENOLCK || cause == ENOSYS || cause == EOPNOTSUPP)
        return error_set(error, ERROR_RUNTIME,
                         "cannot lock %s: %s; put run.archive on a file system with locks",
                         files->lock, strerror(cause));
    if (cause)
        return error_set(error, cause == ENOENT ? ERROR_USAGE : ERROR_RUNTIME,
                         "cannot write the archive %s: %s", files->archive, strerror(cause));
    unlink(files->stop);
    return true;
}

bool archive_is_live(const char *path) {
    struct archive_files files = archive_files_of(path);
    int descriptor = open(files.lock, O_RDONLY | O_CLOEXEC);
    archive_files_free(&files);
    if (descriptor < 0)
        return false;
    struct flock holder = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    bool live = fcntl(descriptor, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    close(descriptor);
    return live;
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

bool archive_files_stop_requested(const struct archive_files *files) {
    return access(files->stop, F_OK) == 0;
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
