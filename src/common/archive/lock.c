#include "common/archive/lock.h"

#include "common/archive/archive.h"
#include "common/archive/lock_holder.h"
#include "common/base/clock.h"
#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In seconds. The lease trades the wait after a kill against the stall that a holder survives. */
static const double lease = 20, live_holder_wait = 4, poll_interval = 0.05;
/* A file's age rests on two machines' clocks. Unless it exceeds any error of theirs, the file is
 * also watched for a few renewals. */
static const double clock_error = 24 * 3600, few_renewals = 3 * LOCK_RENEWAL_SECONDS;

struct archive_lock {
    const struct archive_files *files;
    int descriptor;        /* holds the fcntl lock, where there are any */
    pthread_mutex_t mutex; /* guards the rest */
    struct lock_holder self;
    double renewed;
    bool lost;
};

enum verdict { HOLDER_DEAD, HOLDER_ALIVE, HOLDER_UNKNOWN };

/* What has been seen of a lock file over time. All zero is a file not yet seen. */
struct observation {
    struct lock_holder holder;
    double since; /* it has been unchanged */
    bool changed;
};

static void observe(struct observation *seen, int descriptor) {
    struct lock_holder holder = holder_read(descriptor);
    bool changed = seen->since > 0 && (holder.renewals != seen->holder.renewals ||
                                       !holder_is_same(&holder, &seen->holder));
    if (changed || seen->since == 0)
        seen->since = clock_now();
    seen->changed |= changed;
    seen->holder = holder;
}

static bool is_recent(const struct lock_holder *holder) {
    return fabs(holder->age) < lease;
}

static enum verdict judge(const struct observation *seen) {
    const struct lock_holder *holder = &seen->holder;
    double quiet = clock_now() - seen->since;
    /* A file that names nobody is either being written or was cut short by a kill. */
    if (!holder->named)
        return fmax(holder->age, quiet) > LOCK_RENEWAL_SECONDS ? HOLDER_DEAD : HOLDER_UNKNOWN;
    if (holder_is_local(holder))
        return holder_exists(holder) ? HOLDER_ALIVE : HOLDER_DEAD;
    if (quiet < few_renewals && seen->changed)
        return HOLDER_ALIVE;
    bool expired =
        quiet > lease || holder->age > clock_error || (quiet > few_renewals && !is_recent(holder));
    return expired ? HOLDER_DEAD : HOLDER_UNKNOWN;
}

/* Opening and closing the file is what makes NFS exchange its contents with the server. */
static bool names_self(const struct archive_lock *lock, bool *absent) {
    int descriptor = open(lock->files->lock, O_RDONLY | O_CLOEXEC);
    *absent = descriptor < 0 && errno == ENOENT;
    if (descriptor < 0)
        return !*absent; /* a passing fault proves nothing */
    struct lock_holder holder = holder_read(descriptor);
    close(descriptor);
    return !holder.named || holder_is_same(&holder, &lock->self);
}

static bool write_self(struct archive_lock *lock, int flags) {
    int descriptor = open(lock->files->lock, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return false;
    lock->self.renewals++;
    bool written = holder_write(descriptor, &lock->self);
    if (close(descriptor) != 0 || !written)
        return false;
    lock->renewed = clock_read(CLOCK_BOOTTIME);
    return true;
}

/* False if another process holds the fcntl lock, or has just removed the file. A file system
 * without such locks is no obstacle. */
static bool take_system_lock(int descriptor, const char *path) {
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat held, named;
    return (fcntl(descriptor, F_OFD_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES)) &&
           fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

/* Of two jobs that replace a dead holder at once, the one that writes last has the lock. */
static bool has_won(const struct archive_lock *lock) {
    bool absent;
    clock_sleep(poll_interval);
    return names_self(lock, &absent);
}

/* Takes the lock, which sets its descriptor, if the verdict is HOLDER_DEAD. Returns 0 or an errno.
 */
static int try_to_acquire(struct archive_lock *lock, struct observation *seen,
                          enum verdict *verdict) {
    const char *path = lock->files->lock;
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool created = descriptor >= 0, existed = !created && errno == EEXIST;
    if (existed)
        descriptor = open(path, O_RDWR | O_CLOEXEC);
    *verdict = HOLDER_ALIVE;
    if (descriptor < 0)
        return existed && errno == ENOENT ? 0 : errno;
    observe(seen, descriptor);
    if (take_system_lock(descriptor, path))
        *verdict = created ? HOLDER_DEAD : judge(seen);
    int cause = *verdict == HOLDER_DEAD && !write_self(lock, 0) ? errno : 0;
    if (cause)
        unlink(path);
    if (*verdict == HOLDER_DEAD && !cause && (created || has_won(lock)))
        lock->descriptor = descriptor;
    else
        close(descriptor);
    return cause;
}

static bool refuse(const struct archive_lock *lock, const struct lock_holder *holder,
                   struct error *error) {
    return error_set(error, ERROR_RUNTIME,
                     "%s is in use by another running job%s%s; wait for it, end it with `mmopt "
                     "stop`, or set another run.archive",
                     lock->files->archive, holder->named ? " on " : "", holder->host);
}

static bool wait_for_lock(struct archive_lock *lock, bool (*keep_waiting)(void *, double),
                          void *context, struct error *error) {
    struct observation seen = {0};
    for (double start = clock_now();; clock_sleep(poll_interval)) {
        enum verdict verdict;
        int cause = try_to_acquire(lock, &seen, &verdict);
        double waited = clock_now() - start;
        if (cause)
            return error_set(error, cause == ENOENT ? ERROR_USAGE : ERROR_RUNTIME,
                             "cannot write the archive %s: %s", lock->files->archive,
                             strerror(cause));
        if (lock->descriptor >= 0)
            return true;
        if ((verdict == HOLDER_ALIVE && waited > live_holder_wait) ||
            !keep_waiting(context, waited))
            return refuse(lock, &seen.holder, error);
    }
}

struct archive_lock *lock_acquire(const struct archive_files *files,
                                  bool (*keep_waiting)(void *context, double waited), void *context,
                                  struct error *error) {
    struct archive_lock *lock = NEW(struct archive_lock, 1);
    *lock = (struct archive_lock){files, -1, PTHREAD_MUTEX_INITIALIZER, holder_self(), 0, false};
    if (!wait_for_lock(lock, keep_waiting, context, error)) {
        free(lock);
        return NULL;
    }
    unlink(files->stop);
    return lock;
}

/* Within the lease, a missing file was removed by hand. Later, another job may have come and gone.
 */
bool lock_renew(struct archive_lock *lock, struct error *error) {
    pthread_mutex_lock(&lock->mutex);
    bool absent = false;
    if (!lock->lost && !names_self(lock, &absent))
        lock->lost = !absent || clock_read(CLOCK_BOOTTIME) - lock->renewed > lease;
    if (!lock->lost)
        write_self(lock,
                   absent ? O_CREAT | O_EXCL : 0); /* the next renewal makes up for a failure */
    bool held = !lock->lost;
    pthread_mutex_unlock(&lock->mutex);
    return held || error_set(error, ERROR_RUNTIME,
                             "another job has taken over %s, as this one gave no sign of life",
                             lock->files->archive);
}

void lock_release(struct archive_lock *lock) {
    if (!lock)
        return;
    struct error lost;
    if (lock_renew(lock, &lost)) {
        unlink(lock->files->stop);
        unlink(lock->files->lock);
    }
    close(lock->descriptor);
    free(lock);
}

/* A reader does not wait out the lease: a recent renewal is taken for a live holder. */
static enum verdict look(const char *path, struct observation *seen) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return HOLDER_DEAD;
    struct flock other = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    bool locked = fcntl(descriptor, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
    observe(seen, descriptor);
    close(descriptor);
    if (locked || !seen->holder.named)
        return locked ? HOLDER_ALIVE : HOLDER_DEAD;
    enum verdict verdict = judge(seen);
    return verdict == HOLDER_UNKNOWN && is_recent(&seen->holder) ? HOLDER_ALIVE : verdict;
}

bool archive_is_live(const char *path) {
    struct archive_files files = archive_files_of(path);
    struct observation seen = {0};
    enum verdict verdict;
    while ((verdict = look(files.lock, &seen)) == HOLDER_UNKNOWN)
        clock_sleep(poll_interval);
    archive_files_free(&files);
    return verdict == HOLDER_ALIVE;
}
