/* A calibration, and the two oil-pressure commands that it shapes. Seconds and bar. */
#pragma once

#include <stddef.h>

#define LINE_PRESSURE 10.0
#define N_INERTIA_POINTS 8
#define N_RELEASE_POINTS 6

/* In the order of the config's [parameters]. */
struct calibration {
    /* The on-coming clutch: fill, wait at the kiss point, take the torque, pull the engine down. */
    double on_delay, fill_pressure, fill_time, drop_time, kiss_pressure, kiss_time;
    double torque_pressure, torque_time;
    double inertia_pressure[N_INERTIA_POINTS], inertia_time, lock_time;
    /* The off-going clutch: drop to just above slipping, hold, hand the torque over, vent. */
    double off_delay, hold_pressure, off_drop_time, hold_time;
    double release_pressure[N_RELEASE_POINTS], release_time, vent_time;
};

/* Straight lines through points, and level after the last. */
struct command {
    size_t count;
    double time[N_INERTIA_POINTS + 8], pressure[N_INERTIA_POINTS + 8];
};

struct command command_on_coming(const struct calibration *calibration);
struct command command_off_going(const struct calibration *calibration);
double command_pressure(const struct command *command, double time);
