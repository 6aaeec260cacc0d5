#include "master/storage/saver.h"

#include "common/archive/tail.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const double sync_interval = 1;

struct saver {
    const struct archive_files *files;
    int journal;
    pthread_t thread;
    struct monitor monitor; /* guards the rest */
    struct codec queued;
    uint64_t length;
    double cost;
    bool unsynced, busy, stopping, failed;
    struct archive snapshot;
    struct error error;
};

static void fail_on_journal(struct saver *saver) {
    if (!saver->failed)
        error_set(&saver->error, ERROR_RUNTIME, "cannot write %s: %s", saver->files->journal,
                  strerror(errno));
    saver->failed = true;
}

uint64_t saver_log(struct saver *saver, struct codec *records) {
    monitor_enter(&saver->monitor);
    codec_bytes(&saver->queued, records->output, records->size);
    uint64_t length = saver->length += records->size;
    monitor_leave(&saver->monitor);
    records->size = 0;
    return length;
}

void saver_flush(struct saver *saver) {
    monitor_enter(&saver->monitor);
    for (size_t done = 0; done < saver->queued.size && !saver->failed;) {
        ssize_t written =
            write(saver->journal, saver->queued.output + done, saver->queued.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            fail_on_journal(saver);
        saver->unsynced = true;
    }
    saver->queued.size = 0;
    monitor_leave(&saver->monitor);
}

static bool write_archive(const struct saver *saver, const struct archive *archive, double *cost,
                          struct error *error) {
    double start = clock_now();
    bool done = archive_write(archive, saver->files->archive, error);
    *cost = clock_now() - start;
    return done;
}

/* This and the next are called inside the monitor, and leave it while the disk works. */
static void sync_journal(struct saver *saver) {
    saver->unsynced = false;
    monitor_leave(&saver->monitor);
    int cause = fdatasync(saver->journal) == 0 ? 0 : errno;
    monitor_enter(&saver->monitor);
    errno = cause;
    if (cause)
        fail_on_journal(saver);
}

static void write_snapshot(struct saver *saver) {
    struct archive *snapshot = &saver->snapshot;
    struct error error;
    monitor_leave(&saver->monitor);
    double cost = 0;
    bool done = write_archive(saver, snapshot, &cost, &error);
    archive_findings_free(&snapshot->findings);
    archive_checkpoint_free(&snapshot->checkpoint);
    free(snapshot->samples.messages);
    monitor_enter(&saver->monitor);
    if (!done && !saver->failed)
        saver->error = error;
    saver->failed |= !done;
    saver->cost = cost;
    saver->busy = false;
    monitor_notify(&saver->monitor);
}

static void *serve(void *opaque) {
    struct saver *saver = opaque;
    monitor_enter(&saver->monitor);
    for (bool last = false; !last;) {
        if (!saver->busy && !saver->stopping)
            monitor_wait(&saver->monitor, sync_interval);
        last = saver->stopping;
        if (saver->unsynced)
            sync_journal(saver);
        if (saver->busy)
            write_snapshot(saver);
    }
    monitor_leave(&saver->monitor);
    return NULL;
}

static void destroy(struct saver *saver) {
    if (saver->journal >= 0)
        close(saver->journal);
    monitor_free(&saver->monitor);
    free(saver->queued.output);
    free(saver);
}

/* A reader may still have the old journal open, so it is not truncated. */
static bool create_journal(struct saver *saver, struct error *error) {
    const char *path = saver->files->journal;
    unlink(path);
    saver->journal = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (saver->journal < 0 || !archive_files_sync_name(path))
        fail_on_journal(saver);
    saver_flush(saver);
    return saver_check(saver, error);
}

struct saver *saver_start(const struct archive_files *files, struct archive *archive,
                          struct error *error) {
    struct saver *saver = NEW(struct saver, 1);
    *saver = (struct saver){.files = files, .journal = -1};
    monitor_init(&saver->monitor);
    /* With the waiting results in front, the journal can be read without the archive. */
    struct journal_header header = tail_journal_header(archive);
    journal_encode_header(&saver->queued, &header);
    codec_bytes(&saver->queued, archive->checkpoint.waiting.data, archive->checkpoint.waiting.size);
    archive->checkpoint.journal_offset = saver->length = saver->queued.size;
    if (write_archive(saver, archive, &saver->cost, error) && create_journal(saver, error) &&
        monitor_start_thread(&saver->thread, serve, saver, error))
        return saver;
    destroy(saver);
    return NULL;
}

void saver_stop(struct saver *saver) {
    if (!saver)
        return;
    saver_flush(saver);
    monitor_enter(&saver->monitor);
    saver->stopping = true;
    monitor_notify(&saver->monitor);
    monitor_leave(&saver->monitor);
    pthread_join(saver->thread, NULL);
    destroy(saver);
}

void saver_checkpoint(struct saver *saver, struct archive *archive) {
    const struct sample_table *samples = &archive->samples;
    monitor_enter(&saver->monitor);
    saver->snapshot = *archive;
    saver->snapshot.samples.messages =
        memory_clone(samples->messages, samples->n_messages, sizeof *samples->messages);
    archive->findings = (struct archive_findings){0};
    archive->checkpoint.waiting = archive->checkpoint.state = (struct archive_bytes){0};
    saver->busy = true;
    monitor_notify(&saver->monitor);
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
        monitor_wait(&saver->monitor, sync_interval);
    monitor_leave(&saver->monitor);
}

bool saver_check(struct saver *saver, struct error *error) {
    monitor_enter(&saver->monitor);
    bool failed = saver->failed;
    if (failed)
        *error = saver->error;
    monitor_leave(&saver->monitor);
    return !failed;
}
