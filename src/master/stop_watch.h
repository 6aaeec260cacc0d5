/* Knows whether a launch has been asked to stop, and bounds how long the planner may delay that.
 * Its thread looks for stop files and renews the lock, so that no caller waits for the file system.
 * Any thread may call it. */
#pragma once

#include "common/archive/archive.h"
#include "common/archive/lock.h"
#include "master/monitor.h"

#include <stdatomic.h>

struct stop_watch {
    double deadline;           /* by clock_now */
    const char *stop_files[2]; /* either may be NULL */
    atomic_int reason;

    struct archive_lock *lock; /* NULL unless the thread runs */
    pthread_t thread;
    struct monitor monitor; /* guards the rest */
    bool ending, task_done;
};

/* `stop_file` is one more file that asks for a stop by existing, or NULL. */
void stop_watch_init(struct stop_watch *watch, double deadline, const char *stop_file);
/* The files and the lock must last until stop_watch_end. */
bool stop_watch_start(struct stop_watch *watch, const struct archive_files *files,
                      struct archive_lock *lock, struct error *error);
/* Ends the thread. */
void stop_watch_end(struct stop_watch *watch);

/* The first reason counts. */
void stop_watch_raise(struct stop_watch *watch, enum stop_reason reason);
/* STOP_RUNNING if there is none yet. STOP_ERROR may mean that the lock is lost. */
enum stop_reason stop_watch_reason(struct stop_watch *watch);

/* Runs a task that uses the planner, on a thread of its own. If a stop is asked for and the task
 * has not ended a few seconds later, it is abandoned and the result is false. The task then runs
 * on, so nothing that it uses may be touched or freed, and the process must end by _exit. */
bool stop_watch_run(struct stop_watch *watch, void (*task)(void *context), void *context);
