/* Reads and writes a whole archive, so that a kill or a live writer never shows a partial one. */
#include "common/archive/files.h"
#include "common/archive/layout.h"
#include "common/archive/lock.h"
#include "common/archive/tail.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool add_tail(struct archive *archive, struct journal_reader *reader,
                     enum journal_state state, const char *path, struct error *error) {
    if (state == JOURNAL_NEWER)
        return journal_refuse_newer(path, error);
    if (archive->checkpoint.later_rows)
        return true;
    bool follows = state == JOURNAL_SOUND && reader->header.id == archive->checkpoint.journal_id &&
                   tail_fits(archive, &reader->header);
    bool damaged = state == JOURNAL_HEADLESS;
    if (follows) {
        struct tail tail;
        tail_init(&tail, archive);
        journal_seek(reader, archive->checkpoint.journal_offset);
        tail_read(&tail, reader, &archive->samples);
        damaged = tail.gaps;
        tail_free(&tail);
    }
    return !damaged ||
           error_set(error, ERROR_RUNTIME,
                     "%s is damaged; resume the run, which recovers what is sound", path);
}

struct archive *archive_read(const char *path, enum archive_detail detail, struct error *error) {
    struct archive_files files = archive_files_of(path);
    /* In this order, a run that ends meanwhile is seen either live or whole. */
    bool live = archive_is_live(path);
    FILE *journal = fopen(files.journal, "rbe");
    enum layout_fault fault;
    struct archive *archive =
        layout_read(path, (struct layout_request){.detail = detail}, &fault, error);
    struct journal_reader reader;
    enum journal_state state = journal_open(&reader, journal);
    if (archive && add_tail(archive, &reader, state, files.journal, error)) {
        struct secrets secrets = archive_mask_secrets(archive);
        secrets_free(&secrets);
        archive->live = live && archive->run.stop_reason == STOP_RUNNING;
    } else {
        archive_free(archive);
        archive = NULL;
    }
    journal_close(&reader);
    archive_files_free(&files);
    return archive;
}

static bool may_write(struct archive_lock *lock, struct error *error) {
    return !lock || lock_renew(lock, error);
}

static bool fail_with_errno(struct error *error) {
    return error_set(error, ERROR_RUNTIME, "%s", strerror(errno));
}

static bool publish(const struct archive_files *files, struct archive_lock *lock,
                    struct error *error) {
    struct stat old;
    if (stat(files->archive, &old) == 0)
        chmod(files->temporary, old.st_mode & ALLPERMS); /* some file systems have no modes */
    if (!archive_files_sync(files->temporary))
        return fail_with_errno(error);
    /* Writing may have stalled for long enough to cost the lock. */
    return may_write(lock, error) && ((rename(files->temporary, files->archive) == 0 &&
                                       archive_files_sync_name(files->archive)) ||
                                      fail_with_errno(error));
}

bool archive_write_locked(const struct archive *archive, const char *path,
                          struct archive_lock *lock, struct error *error) {
    if (!may_write(lock, error))
        return false;
    struct archive_files files = archive_files_of(path);
    unlink(files.temporary);
    bool done = layout_write(archive, files.temporary, error) && publish(&files, lock, error);
    if (!done && may_write(lock, error)) {
        unlink(files.temporary);
        error_prefix(error, "cannot write %s", path);
    }
    archive_files_free(&files);
    return done;
}

bool archive_write(const struct archive *archive, const char *path, struct error *error) {
    return archive_write_locked(archive, path, NULL, error);
}
