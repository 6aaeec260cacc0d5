/* Time in seconds. */
#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* For durations. It never jumps, and all processes on one machine share it. */
static inline double clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline double clock_unix(void) {
    return clock_read(CLOCK_REALTIME);
}

/* A signal may end it early. */
static inline void clock_sleep(double seconds) {
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
}
