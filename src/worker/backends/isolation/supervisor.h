/* simulator.h for back ends that run in a process of their own. See channel.h. */
#pragma once

#include "worker/backends/simulator.h"

struct supervisor;

struct supervisor *supervisor_open(const struct config *config,
                                   const struct simulator_options *options, struct error *error);
void supervisor_close(struct supervisor *supervisor);
size_t supervisor_run(struct supervisor *supervisor, const struct simulator_batch *batch);
bool supervisor_keeps_values(struct supervisor *supervisor, size_t scenario, const double *values,
                             struct error *error);
bool supervisor_excuses_hang(struct supervisor *supervisor);
size_t supervisor_process_lifetime(const struct supervisor *supervisor);
bool supervisor_usable(const struct supervisor *supervisor, struct error *error);
