#include "master/storage/saver.h"

#include "common/archive/tail.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/monitor.h"

static const double sync_interval = 1;

struct saver {
    const struct archive_files *files;
    struct archive_lock *lock;
    struct journal_writer *journal;
    pthread_t thread;

    struct monitor monitor; /* guards the rest */
    double cost;
    bool beginning, begun, ending;
    bool busy; /* with the snapshot */
    struct archive snapshot;
    bool failed;
    struct error error;
};

static bool write_archive(struct saver *saver, const struct archive *archive) {
    struct error error;
    double start = clock_now();
    bool done = archive_write_locked(archive, saver->files->archive, saver->lock, &error);
    monitor_enter(&saver->monitor);
    if (!done && !saver->failed)
        saver->error = error;
    saver->failed |= !done;
    saver->cost = clock_now() - start;
    monitor_leave(&saver->monitor);
    return done;
}

static void write_snapshot(struct saver *saver) {
    struct archive *snapshot = &saver->snapshot;
    write_archive(saver, snapshot);
    archive_findings_free(&snapshot->findings);
    archive_checkpoint_free(&snapshot->checkpoint);
    samples_snapshot_free(&snapshot->samples);
    monitor_enter(&saver->monitor);
    saver->busy = false;
    monitor_notify(&saver->monitor);
    monitor_leave(&saver->monitor);
}

static void *serve(void *opaque) {
    struct saver *saver = opaque;
    for (bool last = false; !last;) {
        monitor_enter(&saver->monitor);
        if (!saver->busy && !saver->ending)
            monitor_wait_for(&saver->monitor, sync_interval);
        bool busy = saver->busy;
        last = saver->ending;
        monitor_leave(&saver->monitor);
        /* The archive names a place in the journal, which must be on disk first. */
        if (busy)
            journal_writer_flush(saver->journal);
        journal_writer_sync(saver->journal);
        if (busy)
            write_snapshot(saver);
    }
    return NULL;
}

static void destroy(struct saver *saver) {
    journal_writer_free(saver->journal);
    monitor_free(&saver->monitor);
    free(saver);
}

struct saver *saver_create(const struct archive_files *files, struct archive_lock *lock,
                           struct error *error) {
    struct saver *saver = NEW(struct saver, 1);
    *saver = (struct saver){
        .files = files, .lock = lock, .journal = journal_writer_create(files->journal, error)};
    monitor_init(&saver->monitor);
    if (saver->journal && monitor_start_thread(&saver->thread, serve, saver, error))
        return saver;
    destroy(saver);
    return NULL;
}

void saver_free(struct saver *saver) {
    if (!saver)
        return;
    saver_end(saver);
    destroy(saver);
}

struct journal_writer *saver_journal(struct saver *saver) {
    return saver->journal;
}

/* With the waiting results in front, the journal can be read without the archive. */
static uint64_t queue_journal_start(struct saver *saver, const struct archive *archive) {
    struct codec start = codec_saver();
    struct journal_header header = tail_journal_header(archive);
    journal_encode_header(&start, &header);
    codec_bytes(&start, archive->checkpoint.waiting.data, archive->checkpoint.waiting.size);
    uint64_t length = journal_writer_queue(saver->journal, &start);
    free(start.output);
    return length;
}

bool saver_begin(struct saver *saver, struct archive *archive) {
    monitor_enter(&saver->monitor);
    bool allowed = saver->beginning = saver->begun = !saver->ending;
    monitor_leave(&saver->monitor);
    if (!allowed)
        return false;
    archive->checkpoint.journal_offset = queue_journal_start(saver, archive);
    if (write_archive(saver, archive)) {
        journal_writer_open(saver->journal);
        journal_writer_flush(saver->journal);
    }
    monitor_enter(&saver->monitor);
    saver->beginning = false;
    monitor_notify(&saver->monitor);
    monitor_leave(&saver->monitor);
    struct error error;
    return saver_check(saver, &error);
}

bool saver_end(struct saver *saver) {
    monitor_enter(&saver->monitor);
    while (saver->beginning)
        monitor_wait(&saver->monitor);
    bool begun = saver->begun, ended = saver->ending;
    saver->ending = true;
    monitor_notify(&saver->monitor);
    monitor_leave(&saver->monitor);
    if (!ended)
        pthread_join(saver->thread, NULL);
    journal_writer_close(saver->journal);
    return begun;
}

void saver_checkpoint(struct saver *saver, struct archive *archive) {
    monitor_enter(&saver->monitor);
    if (!saver->ending) {
        saver->snapshot = *archive;
        saver->snapshot.samples = samples_snapshot(&archive->samples);
        archive->findings = (struct archive_findings){0};
        archive->checkpoint.waiting = archive->checkpoint.state = (struct archive_bytes){0};
        saver->busy = true;
        monitor_notify(&saver->monitor);
    }
    monitor_leave(&saver->monitor);
}

bool saver_busy(struct saver *saver) {
    monitor_enter(&saver->monitor);
    bool busy = saver->busy;
    monitor_leave(&saver->monitor);
    return busy;
}

double saver_cost(struct saver *saver) {
    monitor_enter(&saver->monitor);
    double cost = saver->cost;
    monitor_leave(&saver->monitor);
    return cost;
}

void saver_wait(struct saver *saver) {
    monitor_enter(&saver->monitor);
    while (saver->busy)
        monitor_wait(&saver->monitor);
    monitor_leave(&saver->monitor);
}

bool saver_check(struct saver *saver, struct error *error) {
    monitor_enter(&saver->monitor);
    bool failed = saver->failed;
    if (failed)
        *error = saver->error;
    monitor_leave(&saver->monitor);
    return !failed && journal_writer_check(saver->journal, error);
}
