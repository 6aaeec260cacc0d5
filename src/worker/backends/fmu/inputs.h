/* Feeds the table of input signals to the model. */
#pragma once

#include "worker/backends/fmu/experiment.h"
#include "worker/backends/fmu/instance.h"

enum input_choice {
    INPUTS_ALL, /* with those that a parameter holds constant */
    INPUTS_FED,
    INPUTS_FED_CONTINUOUS,
};

/* Sets inputs to their values at `time`, on the stretch between rows that holds `stretch`. So the
 * stretch says which side of a jump is meant. Only continuous inputs are interpolated. */
bool inputs_set(const struct experiment *experiment, struct instance *instance,
                enum input_choice choice, double stretch, double time, struct error *error);
/* The stretch for a time on the grid of steps, which rounding must not put before a jump. */
double inputs_stretch_at(const struct experiment *experiment, double time);

/* The time of the first row after this one, or infinity. */
double inputs_next_row(const struct experiment *experiment, double time);
/* Whether an input jumps at this time, which ends the stretch. */
bool inputs_jump(const struct experiment *experiment, double stretch, double time);
