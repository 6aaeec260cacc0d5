/* The life of a descent. Its solver runs until it converges, heads for a known optimum or looks
 * hopeless. What it has reached is then examined for noise, jitter and idle parameters, and
 * compared with the neighbouring basins. */
#pragma once

#include "master/search/descent/state.h"

/* Call when the batch is answered. Leaves new points in it, or the phase at PHASE_DONE. */
void descent_advance(struct descent *descent, struct descents *descents);
