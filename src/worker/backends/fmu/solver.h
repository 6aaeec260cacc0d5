/* Takes an initialized model from the start time to the stop time, in either of FMI's two ways. */
#pragma once

#include "worker/backends/fmu/recording.h"

/* Both fill the recording but for its last row, and set *time to the time reached: the stop time,
 * or where the model ended the simulation or failed. */
bool co_simulation_run(const struct experiment *experiment, struct instance *instance,
                       struct recording *recording, double *time, struct error *error);
bool model_exchange_run(const struct experiment *experiment, struct instance *instance,
                        struct recording *recording, double *time, struct error *error);

/* The stop time to declare. Rounding can take the sum of the steps a hair past the experiment's,
 * and an FMU must refuse to step past what it was told. */
double co_simulation_stop_time(const struct experiment *experiment);
