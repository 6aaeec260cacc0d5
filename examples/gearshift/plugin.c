/* Connects the gear-shift model to mmopt, and to plot.py. */
#include "shift.h"

#include <mmopt/simulator.h>
#include <stdio.h>
#include <string.h>

struct inputs {
    struct calibration calibration;
    struct operating_point point;
};

/* A config may end its parameters before the friction, and its outputs before dip_jerk. */
enum {
    MOST_PARAMETERS = sizeof(struct inputs) / sizeof(double),
    FEWEST_PARAMETERS = offsetof(struct inputs, point.friction) / sizeof(double),
    MOST_OUTPUTS = sizeof(struct shift_quality) / sizeof(double),
    FEWEST_OUTPUTS = offsetof(struct shift_quality, dip_jerk) / sizeof(double),
};

static bool simulate(size_t n_params, const double *params, struct shift *shift,
                     struct trace *trace) {
    struct inputs inputs = {.point = {.friction = 1, .oil_temperature = WARM_OIL}};
    if (n_params < FEWEST_PARAMETERS || n_params > MOST_PARAMETERS) {
        fprintf(stderr, "the gear shift has %d to %d parameters, not %zu\n", FEWEST_PARAMETERS,
                MOST_PARAMETERS, n_params);
        return false;
    }
    memcpy(&inputs, params, n_params * sizeof *params);
    const char *failure =
        shift_simulate(&inputs.calibration, &inputs.point, SHIFT_STEP, shift, trace);
    if (failure)
        fprintf(stderr, "%s\n", failure);
    return !failure;
}

int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    struct shift shift;
    (void)state;
    if (n_outputs < FEWEST_OUTPUTS || n_outputs > MOST_OUTPUTS) {
        fprintf(stderr, "the gear shift has %d to %d outputs, not %zu\n", FEWEST_OUTPUTS,
                MOST_OUTPUTS, n_outputs);
        return 1;
    }
    if (!simulate(n_params, params, &shift, NULL))
        return 1;
    memcpy(outputs, &shift.quality, n_outputs * sizeof *outputs);
    return 0;
}

/* Returns how many rows it has filled. A shift that never ends has them too. */
size_t gearshift_trace(size_t n_params, const double *params, size_t capacity,
                       struct trace_row *rows) {
    struct shift shift;
    struct trace trace = {rows, capacity, 0};
    simulate(n_params, params, &shift, &trace);
    return trace.count;
}
