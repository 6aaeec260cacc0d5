#include "master/stop_watch.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/transport/watch.h"

#include <math.h>
#include <unistd.h>

static const double poll_interval = 0.05;
/* A task that ends within this many seconds of a stop saves the search as it stands. Otherwise the
 * next launch replays the journal. */
static const double task_grace = 2;

void stop_watch_init(struct stop_watch *watch, double deadline, const char *stop_file) {
    *watch = (struct stop_watch){.deadline = deadline, .stop_files = {stop_file}};
    monitor_init(&watch->monitor);
}

void stop_watch_raise(struct stop_watch *watch, enum stop_reason reason) {
    int none = STOP_RUNNING;
    atomic_compare_exchange_strong(&watch->reason, &none, (int)reason);
}

enum stop_reason stop_watch_reason(struct stop_watch *watch) {
    if (watch_signal())
        stop_watch_raise(watch, STOP_SIGNAL);
    if (clock_now() >= watch->deadline)
        stop_watch_raise(watch, STOP_MAX_TIME);
    return (enum stop_reason)atomic_load(&watch->reason);
}

/* Returns the flag, which the monitor guards, once it is set or after one interval. */
static bool await(struct stop_watch *watch, const bool *flag) {
    monitor_enter(&watch->monitor);
    if (!*flag)
        monitor_wait_for(&watch->monitor, poll_interval);
    bool set = *flag;
    monitor_leave(&watch->monitor);
    return set;
}

static void *serve(void *opaque) {
    struct stop_watch *watch = opaque;
    double renewed = clock_now();
    do {
        struct error lost;
        bool renewing = clock_now() - renewed >= LOCK_RENEWAL_SECONDS;
        if (renewing) {
            renewed = clock_now();
            if (!lock_renew(watch->lock, &lost))
                stop_watch_raise(watch, STOP_ERROR);
        }
        for (size_t i = 0; i < LENGTH(watch->stop_files); i++) {
            const char *path = watch->stop_files[i];
            if (path && renewing)
                archive_files_refresh_name(path);
            if (path && access(path, F_OK) == 0)
                stop_watch_raise(watch, STOP_REQUESTED);
        }
    } while (!await(watch, &watch->ending));
    return NULL;
}

bool stop_watch_start(struct stop_watch *watch, const struct archive_files *files,
                      struct archive_lock *lock, struct error *error) {
    watch->stop_files[1] = files->stop;
    watch->lock = lock;
    if (!monitor_start_thread(&watch->thread, serve, watch, error))
        watch->lock = NULL;
    return watch->lock != NULL;
}

void stop_watch_end(struct stop_watch *watch) {
    monitor_set(&watch->monitor, &watch->ending);
    if (watch->lock)
        pthread_join(watch->thread, NULL);
    watch->lock = NULL;
}

struct task {
    struct stop_watch *watch;
    void (*run)(void *context);
    void *context;
};

/* Frees the task, as its caller may be gone by then. */
static void *run_task(void *opaque) {
    struct task task = *(struct task *)opaque;
    free(opaque);
    task.run(task.context);
    monitor_set(&task.watch->monitor, &task.watch->task_done);
    return NULL;
}

bool stop_watch_run(struct stop_watch *watch, void (*task)(void *context), void *context) {
    struct task *handed = memory_clone(&(struct task){watch, task, context}, 1, sizeof *handed);
    pthread_t thread;
    struct error error;
    watch->task_done = false;
    if (!monitor_start_thread(&thread, run_task, handed, &error)) {
        run_task(handed); /* a late stop is better than no run */
        return true;
    }
    struct awake_clock clock = {0};
    for (double give_up = INFINITY; !await(watch, &watch->task_done);) {
        double now = awake_now(&clock);
        if (stop_watch_reason(watch) != STOP_RUNNING)
            give_up = fmin(give_up, now + task_grace);
        if (now >= give_up) {
            pthread_detach(thread);
            return false;
        }
    }
    pthread_join(thread, NULL);
    return true;
}
