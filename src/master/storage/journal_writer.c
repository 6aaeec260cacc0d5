#include "master/storage/journal_writer.h"

#include "common/archive/files.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The monitor is never held during a call to the file system. */
struct journal_writer {
    const char *path;
    pthread_t thread;
    struct codec in_transit; /* for whoever has set `writing` */

    struct monitor monitor; /* guards the rest */
    int descriptor;         /* -1 unless open */
    struct codec queued;
    uint64_t length, written, synced;
    bool writing, flush_wanted, ending;
    int failure; /* the first errno */
};

/* Returns 0 or an errno. */
static int write_all(int descriptor, const struct codec *bytes) {
    for (size_t done = 0; done < bytes->size;) {
        ssize_t written = write(descriptor, bytes->output + done, bytes->size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* This and the next are called inside the monitor. */
static void note_failure(struct journal_writer *writer, int cause) {
    if (!writer->failure)
        writer->failure = cause;
}

static void write_queued(struct journal_writer *writer) {
    while (writer->writing)
        monitor_wait(&writer->monitor);
    int descriptor = writer->descriptor;
    if (descriptor < 0 || writer->failure || writer->queued.size == 0)
        return;
    struct codec emptied = writer->in_transit;
    writer->in_transit = writer->queued;
    writer->queued = emptied;
    writer->writing = true;
    monitor_leave(&writer->monitor);
    int cause = write_all(descriptor, &writer->in_transit);
    monitor_enter(&writer->monitor);
    note_failure(writer, cause);
    writer->written += cause ? 0 : writer->in_transit.size;
    writer->in_transit.size = 0;
    writer->writing = false;
    monitor_notify(&writer->monitor);
}

static void *serve(void *opaque) {
    struct journal_writer *writer = opaque;
    monitor_enter(&writer->monitor);
    while (!writer->ending) {
        bool wanted = writer->flush_wanted;
        writer->flush_wanted = false;
        if (wanted)
            write_queued(writer);
        else
            monitor_wait(&writer->monitor);
    }
    monitor_leave(&writer->monitor);
    return NULL;
}

struct journal_writer *journal_writer_create(const char *path, struct error *error) {
    struct journal_writer *writer = NEW(struct journal_writer, 1);
    *writer = (struct journal_writer){.path = path, .descriptor = -1};
    monitor_init(&writer->monitor);
    if (monitor_start_thread(&writer->thread, serve, writer, error))
        return writer;
    monitor_free(&writer->monitor);
    free(writer);
    return NULL;
}

void journal_writer_free(struct journal_writer *writer) {
    if (!writer)
        return;
    journal_writer_close(writer);
    monitor_set(&writer->monitor, &writer->ending);
    pthread_join(writer->thread, NULL);
    monitor_free(&writer->monitor);
    free(writer->queued.output);
    free(writer->in_transit.output);
    free(writer);
}

/* A reader may still have the old journal open, so it is not truncated. */
void journal_writer_open(struct journal_writer *writer) {
    unlink(writer->path);
    int descriptor = open(writer->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int cause = descriptor >= 0 && archive_files_sync_name(writer->path) ? 0 : errno;
    monitor_enter(&writer->monitor);
    writer->descriptor = descriptor;
    note_failure(writer, cause);
    monitor_leave(&writer->monitor);
}

void journal_writer_close(struct journal_writer *writer) {
    monitor_enter(&writer->monitor);
    write_queued(writer);
    int descriptor = writer->descriptor;
    writer->descriptor = -1;
    monitor_leave(&writer->monitor);
    if (descriptor < 0)
        return;
    int cause = fdatasync(descriptor) == 0 ? 0 : errno;
    if (close(descriptor) != 0 && !cause)
        cause = errno;
    monitor_enter(&writer->monitor);
    note_failure(writer, cause);
    monitor_leave(&writer->monitor);
}

uint64_t journal_writer_queue(struct journal_writer *writer, struct codec *records) {
    monitor_enter(&writer->monitor);
    codec_bytes(&writer->queued, records->output, records->size);
    uint64_t length = writer->length += records->size;
    monitor_leave(&writer->monitor);
    records->size = 0;
    return length;
}

void journal_writer_flush(struct journal_writer *writer) {
    monitor_enter(&writer->monitor);
    write_queued(writer);
    monitor_leave(&writer->monitor);
}

void journal_writer_flush_soon(struct journal_writer *writer) {
    monitor_set(&writer->monitor, &writer->flush_wanted);
}

bool journal_writer_await(struct journal_writer *writer, uint64_t length, double seconds) {
    double until = clock_now() + seconds;
    monitor_enter(&writer->monitor);
    while (writer->written < length && !writer->failure && clock_now() < until)
        monitor_wait_for(&writer->monitor, until - clock_now());
    bool reached = writer->written >= length;
    monitor_leave(&writer->monitor);
    return reached;
}

void journal_writer_sync(struct journal_writer *writer) {
    monitor_enter(&writer->monitor);
    int descriptor = writer->synced < writer->written ? writer->descriptor : -1;
    writer->synced = writer->written;
    monitor_leave(&writer->monitor);
    int cause = descriptor < 0 || fdatasync(descriptor) == 0 ? 0 : errno;
    monitor_enter(&writer->monitor);
    note_failure(writer, cause);
    monitor_leave(&writer->monitor);
}

bool journal_writer_check(struct journal_writer *writer, struct error *error) {
    monitor_enter(&writer->monitor);
    int cause = writer->failure;
    monitor_leave(&writer->monitor);
    return !cause ||
           error_set(error, ERROR_RUNTIME, "cannot write %s: %s", writer->path, strerror(cause));
}
