/* A worker: receives points, simulates them and replies. */
#pragma once

#include "common/transport/transport.h"

/* Serves the master until it says to quit. Returns false if the master was lost instead. */
bool worker_run(struct transport *transport);
