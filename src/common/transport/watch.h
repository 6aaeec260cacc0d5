/* What a rank watches while it runs: signals to stop, and the time that it has been awake. */
#pragma once

/* From now on SIGTERM, SIGINT, SIGUSR1 and SIGHUP only ask to stop. */
void watch_signals(void);
/* The first of them that came, or 0. */
int watch_signal(void);

/* A clock that leaves out long gaps between readings. A job that was suspended as a whole then
 * takes no peer for silent and no simulation for hung. All zero is a clock at its start. */
struct awake_clock {
    double seconds, last_reading;
};
double awake_now(struct awake_clock *clock);
