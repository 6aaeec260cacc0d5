/* Simulates one power-on upshift in time, and measures its quality. */
#pragma once

#include "driveline.h"

#define SHIFT_DURATION 2.0
#define SHIFT_STEP 4e-4

struct operating_point {
    double gear;          /* the shift goes from this gear to the next */
    double engine_torque; /* N m */
    double engine_speed;  /* rpm, at the start */
};

/* In the order of the config's `outputs`. */
struct shift_quality {
    double shift_time;  /* s, from the request until the on-coming clutch sticks for good */
    double peak_jerk;   /* m/s^3 */
    double rms_jerk;    /* m/s^3, over SHIFT_DURATION */
    double flare;       /* rpm by which the engine runs ahead of the low gear */
    double torque_hole; /* m/s^2: the deepest dip below the high gear's steady acceleration */
    double clutch_heat; /* kJ, in both clutches */
};

struct shift {
    struct shift_quality quality;
    struct state first, last;
};

/* Returns NULL, or what is wrong with the operating point. */
const char *shift_simulate(const struct calibration *calibration,
                           const struct operating_point *point, double step, struct shift *shift);
