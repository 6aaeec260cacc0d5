/* Decides which branch a track belongs to once it has ended, and queues what follows from that. */
#pragma once

#include "master/planning/map/branches.h"

/* Takes in the context's tracks that have ended. Returns whether there were any. */
bool arrivals_collect(struct branches *branches, size_t context);
