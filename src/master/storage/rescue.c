#include "master/storage/rescue.h"

#include "common/archive/layout.h"
#include "common/archive/problem.h"
#include "common/archive/tail.h"
#include "common/config/description.h"

#include <errno.h>
#include <string.h>

static bool add_journal(struct archive *archive, const char *path, struct error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, ERROR_RUNTIME, "cannot read %s: %s", path, strerror(errno));
    struct journal_reader reader;
    bool sound = journal_open(&reader, file) == JOURNAL_SOUND &&
                 reader.header.id == archive->checkpoint.journal_id;
    if (sound) {
        struct tail tail;
        tail_init(&tail, archive);
        journal_seek(&reader, archive->checkpoint.journal_offset);
        tail_read(&tail, &reader, &archive->samples);
        tail_flush(&tail, &archive->samples);
        tail_free(&tail);
    }
    journal_close(&reader);
    archive->checkpoint.later_rows = archive->samples.count - archive->checkpointed;
    return sound || error_set(error, ERROR_RUNTIME, "%s does not follow its archive", path);
}

/* The planner may be using the launch's config, whose formulas serve one thread at a time. */
static bool score_later_rows(struct archive *archive, struct error *error) {
    struct config *config =
        description_load(&archive->run.source, archive->problem.description, error);
    if (!config)
        return false;
    struct scorer scorer = scorer_make(config);
    for (size_t row = archive->checkpointed; row < archive->samples.count; row++)
        scorer_score_row(&scorer, &archive->samples, row);
    scorer_free(&scorer);
    config_free(config);
    return true;
}

struct archive *rescue_archive(const struct archive_files *files, struct archive_lock *lock,
                               enum stop_reason reason, struct error *error) {
    enum layout_fault fault;
    struct layout_request request = {.detail = ARCHIVE_FULL, .with_state = true};
    struct archive *archive =
        lock_renew(lock, error) ? layout_read(files->archive, request, &fault, error) : NULL;
    if (archive && add_journal(archive, files->journal, error) &&
        score_later_rows(archive, error)) {
        archive_run_update(&archive->run);
        archive_run_stop(&archive->run, reason, "");
        if (archive_write_locked(archive, files->archive, lock, error))
            return archive;
    }
    archive_free(archive);
    return NULL;
}
