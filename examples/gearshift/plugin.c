/* Connects the gear-shift model to mmopt. */
#include "shift.h"

#include <mmopt/simulator.h>
#include <stdio.h>
#include <string.h>

struct inputs {
    struct calibration calibration;
    struct operating_point point;
};

int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    struct inputs inputs;
    struct shift shift;
    (void)state;
    if (n_params * sizeof(double) != sizeof inputs ||
        n_outputs * sizeof(double) != sizeof shift.quality) {
        fprintf(stderr, "the gear shift has %zu parameters and %zu outputs, not %zu and %zu\n",
                sizeof inputs / sizeof(double), sizeof shift.quality / sizeof(double), n_params,
                n_outputs);
        return 1;
    }
    memcpy(&inputs, params, sizeof inputs);
    const char *failure = shift_simulate(&inputs.calibration, &inputs.point, SHIFT_STEP, &shift);
    if (failure) {
        fprintf(stderr, "%s\n", failure);
        return 1;
    }
    memcpy(outputs, &shift.quality, sizeof shift.quality);
    return 0;
}
