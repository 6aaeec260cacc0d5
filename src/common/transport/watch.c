#include "common/transport/watch.h"

#include "common/base/clock.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>

static const double longest_gap = 1;
static atomic_int first_signal;

static void note_signal(int number) {
    int none = 0;
    atomic_compare_exchange_strong(&first_signal, &none, number);
}

void watch_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
    action.sa_flags |= (int)SA_RESETHAND; /* a second Ctrl-C ends the process at once */
    sigaction(SIGINT, &action, NULL);
    /* A full quota or a closed pipe is then an error of that one write. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

int watch_signal(void) {
    return atomic_load(&first_signal);
}

double awake_now(struct awake_clock *clock) {
    double now = clock_now();
    if (clock->last_reading > 0)
        clock->seconds += fmin(now - clock->last_reading, longest_gap);
    clock->last_reading = now;
    return clock->seconds;
}
