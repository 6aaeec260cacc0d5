/* A mutex with its condition, for the master's threads. */
#pragma once

#include "common/base/error.h"

#include <pthread.h>

struct monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

void monitor_init(struct monitor *monitor);
void monitor_free(struct monitor *monitor);
void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);
/* Leaves the monitor until it is notified, or for this long at most. */
void monitor_wait(struct monitor *monitor, double seconds);
void monitor_notify(struct monitor *monitor);
bool monitor_start_thread(pthread_t *thread, void *(*run)(void *), void *context,
                          struct error *error);
