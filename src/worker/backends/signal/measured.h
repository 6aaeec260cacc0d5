/* The measured trace that an output is compared with. */
#pragma once

#include "worker/backends/signal/measure.h"

/* Reads `measured` and the keys that go with it, after the window. Unless `column` is given, it is
 * the namesake of `signal`, which may be NULL, or the only one beside the time. */
bool measured_read(struct measure *measure, struct config_node *table, const char *signal,
                   struct config *config, struct error *error);
