/* Simulates one power-on upshift in time, and measures its quality. */
#pragma once

#include "driveline.h"

#define SHIFT_DURATION 2.0
#define SHIFT_STEP 4e-4

/* In the order of the config's `outputs`. */
struct shift_quality {
    double shift_time;  /* s, from the request until the on-coming clutch sticks for good */
    double peak_jerk;   /* m/s^3 */
    double rms_jerk;    /* m/s^3, over SHIFT_DURATION */
    double flare;       /* rpm by which the engine runs ahead of the low gear */
    double torque_hole; /* m/s^2: the deepest dip below the high gear's steady acceleration */
    double clutch_heat; /* kJ, in both clutches */
    /* The three peaks of which peak_jerk is the largest. Each is smoother than it is. */
    double dip_jerk;  /* as the acceleration falls, while the on-coming clutch slips */
    double rise_jerk; /* as it rises then */
    double lock_jerk; /* either way, once that clutch sticks */
};

/* One moment of a shift, for plots. */
struct trace_row {
    double time;
    double pressure[N_CLUTCHES]; /* bar, behind each piston */
    double engine_speed;         /* rpm */
    double acceleration;         /* m/s^2, as felt */
};

/* Room for rows at even intervals over the shift, and how many have been filled. */
struct trace {
    struct trace_row *rows;
    size_t capacity, count;
};

struct shift {
    struct shift_quality quality;
    struct state first, last;
};

/* Returns NULL, or what is wrong with the operating point. The trace may be NULL. */
const char *shift_simulate(const struct calibration *calibration,
                           const struct operating_point *point, double step, struct shift *shift,
                           struct trace *trace);
