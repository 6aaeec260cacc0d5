/* The process that runs the user's code. See channel.h. */
#pragma once

#include "worker/backends/isolation/channel.h"

/* Opens the back end, simulates what the channel holds until it is told to close, and exits. */
_Noreturn void host_serve(struct channel *shared, const struct config *config, const char *scratch,
                          bool trace);
