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
/* Both leave the monitor until it is notified, and may return early. */
void monitor_wait(struct monitor *monitor);
void monitor_wait_for(struct monitor *monitor, double seconds);
void monitor_notify(struct monitor *monitor);
/* Enters, sets a flag that the monitor guards, notifies and leaves. */
void monitor_set(struct monitor *monitor, bool *flag);
bool monitor_start_thread(pthread_t *thread, void *(*run)(void *), void *context,
                          struct error *error);
