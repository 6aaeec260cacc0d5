#include "master/monitor.h"

#include "common/base/clock.h"

#include <string.h>

void monitor_init(struct monitor *monitor) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&monitor->mutex, NULL);
}

void monitor_free(struct monitor *monitor) {
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

void monitor_enter(struct monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

void monitor_leave(struct monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_wait(struct monitor *monitor) {
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

void monitor_wait_for(struct monitor *monitor, double seconds) {
    double until = clock_now() + seconds;
    time_t whole = (time_t)until;
    pthread_cond_timedwait(&monitor->changed, &monitor->mutex,
                           &(struct timespec){whole, (long)(1e9 * (until - (double)whole))});
}

void monitor_notify(struct monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}

void monitor_set(struct monitor *monitor, bool *flag) {
    monitor_enter(monitor);
    *flag = true;
    monitor_notify(monitor);
    monitor_leave(monitor);
}

bool monitor_start_thread(pthread_t *thread, void *(*run)(void *), void *context,
                          struct error *error) {
    int cause = pthread_create(thread, NULL, run, context);
    return cause == 0 ||
           error_set(error, ERROR_RUNTIME, "cannot start a thread: %s", strerror(cause));
}
