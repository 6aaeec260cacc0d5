/* The equations of a simplified driveline. SI units, with pressures in bar.
 *
 *            +- off-going clutch - low gear -+
 *   engine --+                               +-- output shaft -- driveshaft -- vehicle
 *            +- on-coming clutch - high gear +                   (spring, damper)
 */
#pragma once

#include "calibration.h"

#include <stdbool.h>

#define N_GEARS 6
#define MAX_ENGINE_TORQUE 350.0

#define RPM (3.14159265358979323846 / 30)
#define WARM_OIL 80.0 /* degrees Celsius */

/* In the order of the config's [parameters], after the calibration. */
struct operating_point {
    double gear;            /* the shift goes from this gear to the next */
    double engine_torque;   /* N m */
    double engine_speed;    /* rpm, at the start */
    double friction;        /* of the plates, as a share of its design value */
    double oil_temperature; /* degrees Celsius */
};

enum clutch { OFF_GOING, ON_COMING, N_CLUTCHES };

enum variable {
    TIME,
    ENGINE_SPEED,
    OUTPUT_SPEED,
    WHEEL_SPEED,
    TWIST,
    VALVE_PRESSURE,                     /* one for each clutch */
    FILL = VALVE_PRESSURE + N_CLUTCHES, /* oil behind each piston; the plates touch at 1 */
    HEAT = FILL + N_CLUTCHES,           /* of each clutch */
    ENGINE_WORK = HEAT + N_CLUTCHES,
    OTHER_LOSSES,      /* driveshaft damping and road load */
    FELT_ACCELERATION, /* the vehicle's, through a low-pass filter */
    FELT_JERK,
    SQUARED_JERK, /* its integral */
    N_VARIABLES,
};

struct state {
    double x[N_VARIABLES];
};

struct driveline {
    double engine_torque;
    double torque_per_bar, valve_lag, flow_resistance; /* for these plates and this oil */
    double ratio[N_CLUTCHES];                          /* engine speed over wheel speed */
    struct command command[N_CLUTCHES];
    int sliding[N_CLUTCHES]; /* the sign of the slip, or 0 while the clutch sticks */
};

/* Sets up an upshift, and returns steady acceleration in the low gear. */
struct state driveline_start(struct driveline *driveline, const struct calibration *calibration,
                             const struct operating_point *point);
struct state driveline_rates(const struct driveline *driveline, const struct state *state);

double driveline_slip(const struct driveline *driveline, const struct state *state,
                      enum clutch clutch);
/* Turns negative when a stuck clutch breaks away or a sliding one comes to rest. */
double driveline_margin(const struct driveline *driveline, const struct state *state,
                        enum clutch clutch);
/* Call at that moment. */
void driveline_switch(struct driveline *driveline, const struct state *state, enum clutch clutch);

/* The oil's, behind the piston. */
double driveline_pressure(const struct state *state, enum clutch clutch);
/* What the vehicle would do at this speed with one clutch closed and no oscillation. */
double driveline_steady_acceleration(const struct driveline *driveline, const struct state *state,
                                     enum clutch clutch);
/* Kinetic and elastic. */
double driveline_energy(const struct state *state);
