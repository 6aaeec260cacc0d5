/* The life of one cluster: it descends by model or by policy, as the samples show its basin to be
 * smooth or rough, until it converges, runs into a known basin or looks hopeless. */
#pragma once

#include "master/search/descent/state.h"

/* Call when the batch is answered. Leaves new points in it, or the phase at PHASE_DONE. */
void descent_advance(struct descent *descent, struct descent_context *context);
