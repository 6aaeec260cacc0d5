#include "shift.h"

#include <math.h>

static struct state moved(const struct state *state, const struct state *rates, double step) {
    struct state result;
    for (int i = 0; i < N_VARIABLES; i++)
        result.x[i] = state->x[i] + step * rates->x[i];
    return result;
}

static struct state runge_kutta(const struct driveline *driveline, const struct state *state,
                                double step) {
    static const double reach[] = {0.5, 0.5, 1, 0}, weight[] = {1, 2, 2, 1};
    struct state result = *state, probe = *state;
    for (int stage = 0; stage < 4; stage++) {
        struct state rates = driveline_rates(driveline, &probe);
        result = moved(&result, &rates, step * weight[stage] / 6);
        probe = moved(state, &rates, step * reach[stage]);
    }
    return result;
}

static enum clutch switching_clutch(const struct driveline *driveline, const struct state *state) {
    enum clutch clutch = 0;
    while (clutch < N_CLUTCHES && driveline_margin(driveline, state, clutch) >= 0)
        clutch++;
    return clutch;
}

/* Takes one step, or goes only as far as the moment when a clutch sticks or breaks away. Finding
 * that moment keeps the outputs from jumping as it crosses from one step into the next.
 * Returns that clutch, or N_CLUTCHES. */
static enum clutch advance(struct driveline *driveline, struct state *state, double step) {
    struct state end = runge_kutta(driveline, state, step);
    if (switching_clutch(driveline, &end) != N_CLUTCHES) {
        double before = 0, after = step;
        for (int i = 0; i < 30; i++) {
            double middle = (before + after) / 2;
            struct state probe = runge_kutta(driveline, state, middle);
            *(switching_clutch(driveline, &probe) == N_CLUTCHES ? &before : &after) = middle;
        }
        end = runge_kutta(driveline, state, after);
    }
    *state = end;
    enum clutch clutch = switching_clutch(driveline, state);
    if (clutch != N_CLUTCHES)
        driveline_switch(driveline, state, clutch);
    return clutch;
}

static void track_peaks(const struct driveline *driveline, const struct state *state,
                        struct shift_quality *quality) {
    double hole =
        driveline_steady_acceleration(driveline, state, ON_COMING) - state->x[FELT_ACCELERATION];
    quality->torque_hole = fmax(quality->torque_hole, hole);
    quality->peak_jerk = fmax(quality->peak_jerk, fabs(state->x[FELT_JERK]));
    double *phase_peak = !driveline->sliding[ON_COMING] ? &quality->lock_jerk
                         : state->x[FELT_JERK] < 0      ? &quality->dip_jerk
                                                        : &quality->rise_jerk;
    *phase_peak = fmax(*phase_peak, fabs(state->x[FELT_JERK]));
    if (driveline->sliding[OFF_GOING] > 0)
        quality->flare = fmax(quality->flare, driveline_slip(driveline, state, OFF_GOING) / RPM);
}

static void record(const struct state *state, struct trace *trace) {
    const double *x = state->x;
    if (trace->count < trace->capacity &&
        x[TIME] >= SHIFT_DURATION * (double)trace->count / (double)trace->capacity)
        trace->rows[trace->count++] = (struct trace_row){
            x[TIME],
            {driveline_pressure(state, OFF_GOING), driveline_pressure(state, ON_COMING)},
            x[ENGINE_SPEED] / RPM,
            x[FELT_ACCELERATION]};
}

static const char *check_point(const struct operating_point *point) {
    if (!(point->gear >= 1 && point->gear < N_GEARS) || point->gear != floor(point->gear))
        return "gear must be 1, 2, 3, 4 or 5";
    if (!(point->engine_torque > 0 && point->engine_torque <= MAX_ENGINE_TORQUE))
        return "engine_torque must be above 0 and at most 350 N m";
    if (!(point->engine_speed >= 1000 && point->engine_speed <= 7000))
        return "engine_speed must be from 1000 to 7000 rpm";
    if (!(point->friction >= 0.5 && point->friction <= 1.5))
        return "friction must be from 0.5 to 1.5, as a share of its design value";
    if (!(point->oil_temperature >= -30 && point->oil_temperature <= 150))
        return "oil_temperature must be from -30 to 150 degrees Celsius";
    return NULL;
}

const char *shift_simulate(const struct calibration *calibration,
                           const struct operating_point *point, double step, struct shift *shift,
                           struct trace *trace) {
    const char *fault = check_point(point);
    if (fault)
        return fault;
    struct driveline driveline;
    struct state state = driveline_start(&driveline, calibration, point);
    struct shift_quality *quality = &shift->quality;
    *shift = (struct shift){.first = state};
    while (state.x[TIME] < SHIFT_DURATION - 1e-12) {
        if (trace)
            record(&state, trace);
        if (advance(&driveline, &state, fmin(step, SHIFT_DURATION - state.x[TIME])) == ON_COMING)
            quality->shift_time = state.x[TIME];
        track_peaks(&driveline, &state, quality);
    }
    if (driveline.sliding[ON_COMING])
        return "the on-coming clutch still slips after 2 s";
    quality->rms_jerk = sqrt(state.x[SQUARED_JERK] / SHIFT_DURATION);
    quality->clutch_heat = (state.x[HEAT + OFF_GOING] + state.x[HEAT + ON_COMING]) / 1000;
    shift->last = state;
    return NULL;
}
