#include "driveline.h"

#include <math.h>

/* A mid-size car. The figures are typical, not those of any real gearbox. */
static const double gear_ratios[N_GEARS] = {4.1, 2.35, 1.55, 1.15, 0.87, 0.69};
static const double final_drive = 3.2, wheel_radius = 0.31;
static const double engine_inertia = 0.2, output_inertia = 0.6, vehicle_inertia = 145;
static const double shaft_stiffness = 9000, shaft_damping = 70;
static const double rolling_torque = 55, drag_factor = 0.012;

static const double valve_lag = 0.02;        /* this and the next are for warm oil */
static const double flow_resistance = 0.4;   /* bar for one piston volume a second */
static const double spring_preload = 0.6;    /* bar */
static const double spring_rate = 0.4;       /* bar for the whole stroke */
static const double plate_stiffness = 16;    /* bar for each further piston volume */
static const double cushion = 0.04;          /* volume over which that stiffness builds up */
static const double torque_per_bar = 50;     /* at high slip */
static const double static_excess = 0.05;    /* friction at rest is this much higher */
static const double stribeck_speed = 15;     /* slip at which half of that excess is gone */
static const double felt_bandwidth = 62.832; /* 10 Hz */

/* Cold oil is thicker, by Andrade's law exp(B / T). Flow through an orifice follows only about the
 * fourth root of the viscosity, so this is a quarter of a gearbox oil's B, in kelvin. */
static const double thickening = 800, zero_celsius = 273.15;

/* Keeps rounding from ending a slide in the instant that it starts. */
static const double slip_resolution = 1e-9;

/* The part of the oil pressure that squeezes the plates. */
static double clamp_pressure(double fill) {
    double squeeze = fill > 1 ? fill - 1 : 0;
    return plate_stiffness * squeeze * squeeze / (squeeze + cushion);
}

static double chamber_pressure(double fill) {
    double lifted = fill / sqrt(fill * fill + 0.0025); /* off the piston's rear stop */
    return spring_preload * lifted + spring_rate * fill + clamp_pressure(fill);
}

double driveline_pressure(const struct state *state, enum clutch clutch) {
    return chamber_pressure(state->x[FILL + clutch]);
}

static double steady_fill(double pressure) {
    double low = 0, high = 3;
    for (int i = 0; i < 55; i++) {
        double middle = (low + high) / 2;
        *(chamber_pressure(middle) < pressure ? &low : &high) = middle;
    }
    return low;
}

static double road_torque(const struct state *state) {
    return rolling_torque + drag_factor * state->x[WHEEL_SPEED] * state->x[WHEEL_SPEED];
}

static double shaft_torque(const struct state *state) {
    const double *x = state->x;
    return shaft_stiffness * x[TWIST] + shaft_damping * (x[OUTPUT_SPEED] - x[WHEEL_SPEED]);
}

double driveline_slip(const struct driveline *driveline, const struct state *state,
                      enum clutch clutch) {
    return state->x[ENGINE_SPEED] - driveline->ratio[clutch] * state->x[OUTPUT_SPEED];
}

static double capacity(const struct driveline *driveline, const struct state *state,
                       enum clutch clutch) {
    double slip = driveline_slip(driveline, state, clutch) / stribeck_speed;
    return driveline->torque_per_bar * (1 + static_excess / (1 + slip * slip)) *
           clamp_pressure(state->x[FILL + clutch]);
}

/* The torque that keeps a clutch's slip constant. The other clutch slides, as the gears differ. */
static double holding_torque(const struct driveline *driveline, const struct state *state,
                             enum clutch clutch) {
    enum clutch other = clutch == OFF_GOING ? ON_COMING : OFF_GOING;
    double drag = driveline->sliding[other] * capacity(driveline, state, other);
    double ratio = driveline->ratio[clutch];
    double free_engine = (driveline->engine_torque - drag) / engine_inertia;
    double free_output = (driveline->ratio[other] * drag - shaft_torque(state)) / output_inertia;
    return (free_engine - ratio * free_output) /
           (1 / engine_inertia + ratio * ratio / output_inertia);
}

double driveline_margin(const struct driveline *driveline, const struct state *state,
                        enum clutch clutch) {
    if (driveline->sliding[clutch])
        return driveline->sliding[clutch] * driveline_slip(driveline, state, clutch) +
               slip_resolution;
    return capacity(driveline, state, clutch) - fabs(holding_torque(driveline, state, clutch));
}

void driveline_switch(struct driveline *driveline, const struct state *state, enum clutch clutch) {
    double needed = holding_torque(driveline, state, clutch);
    if (driveline->sliding[clutch] && fabs(needed) < capacity(driveline, state, clutch))
        driveline->sliding[clutch] = 0;
    else
        driveline->sliding[clutch] = needed > 0 ? 1 : -1;
}

struct state driveline_rates(const struct driveline *driveline, const struct state *state) {
    const double *x = state->x;
    struct state rates;
    double *rate = rates.x;
    double shaft = shaft_torque(state), road = road_torque(state);
    double on_engine = driveline->engine_torque, on_output = -shaft;
    for (enum clutch clutch = 0; clutch < N_CLUTCHES; clutch++) {
        double torque = driveline->sliding[clutch]
                            ? driveline->sliding[clutch] * capacity(driveline, state, clutch)
                            : holding_torque(driveline, state, clutch);
        double valve = x[VALVE_PRESSURE + clutch];
        on_engine -= torque;
        on_output += driveline->ratio[clutch] * torque;
        rate[HEAT + clutch] = torque * driveline_slip(driveline, state, clutch);
        rate[VALVE_PRESSURE + clutch] =
            (command_pressure(&driveline->command[clutch], x[TIME]) - valve) / driveline->valve_lag;
        rate[FILL + clutch] =
            (valve - chamber_pressure(x[FILL + clutch])) / driveline->flow_resistance;
    }
    rate[TIME] = 1;
    rate[ENGINE_SPEED] = on_engine / engine_inertia;
    rate[OUTPUT_SPEED] = on_output / output_inertia;
    rate[WHEEL_SPEED] = (shaft - road) / vehicle_inertia;
    rate[TWIST] = x[OUTPUT_SPEED] - x[WHEEL_SPEED];
    rate[ENGINE_WORK] = driveline->engine_torque * x[ENGINE_SPEED];
    rate[OTHER_LOSSES] = shaft_damping * rate[TWIST] * rate[TWIST] + road * x[WHEEL_SPEED];
    /* A second-order Butterworth filter, as for a measured acceleration. */
    double lead = wheel_radius * rate[WHEEL_SPEED] - x[FELT_ACCELERATION];
    rate[FELT_ACCELERATION] = x[FELT_JERK];
    rate[FELT_JERK] = felt_bandwidth * (felt_bandwidth * lead - sqrt(2) * x[FELT_JERK]);
    rate[SQUARED_JERK] = x[FELT_JERK] * x[FELT_JERK];
    return rates;
}

double driveline_steady_acceleration(const struct driveline *driveline, const struct state *state,
                                     enum clutch clutch) {
    double ratio = driveline->ratio[clutch];
    return wheel_radius * (ratio * driveline->engine_torque - road_torque(state)) /
           (vehicle_inertia + output_inertia + ratio * ratio * engine_inertia);
}

double driveline_energy(const struct state *state) {
    const double *x = state->x;
    return (engine_inertia * x[ENGINE_SPEED] * x[ENGINE_SPEED] +
            output_inertia * x[OUTPUT_SPEED] * x[OUTPUT_SPEED] +
            vehicle_inertia * x[WHEEL_SPEED] * x[WHEEL_SPEED] +
            shaft_stiffness * x[TWIST] * x[TWIST]) /
           2;
}

struct state driveline_start(struct driveline *driveline, const struct calibration *calibration,
                             const struct operating_point *point) {
    int gear = (int)point->gear;
    double engine_speed = point->engine_speed * RPM;
    double slowness = exp(thickening * (WARM_OIL - point->oil_temperature) /
                          ((point->oil_temperature + zero_celsius) * (WARM_OIL + zero_celsius)));
    *driveline = (struct driveline){
        .engine_torque = point->engine_torque,
        .torque_per_bar = point->friction * torque_per_bar,
        .valve_lag = slowness * valve_lag,
        .flow_resistance = slowness * flow_resistance,
        .ratio = {final_drive * gear_ratios[gear - 1], final_drive * gear_ratios[gear]},
        .command = {command_off_going(calibration), command_on_coming(calibration)},
        .sliding = {[ON_COMING] = 1}};
    struct state state = {{0}};
    double *x = state.x;
    x[ENGINE_SPEED] = engine_speed;
    x[OUTPUT_SPEED] = x[WHEEL_SPEED] = engine_speed / driveline->ratio[OFF_GOING];
    x[FELT_ACCELERATION] = driveline_steady_acceleration(driveline, &state, OFF_GOING);
    x[TWIST] = (vehicle_inertia * x[FELT_ACCELERATION] / wheel_radius + road_torque(&state)) /
               shaft_stiffness;
    x[VALVE_PRESSURE + OFF_GOING] = LINE_PRESSURE;
    x[FILL + OFF_GOING] = steady_fill(LINE_PRESSURE);
    return state;
}
