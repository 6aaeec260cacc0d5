/* Compares a basin whose descent has stopped with its neighbours, so that each optimum is kept
 * once. Where two are the same, the worse one is merged. */
#pragma once

#include "master/search/descent/state.h"

/* Returns true, with probes in the batch, while there is more to test. Sets descent->ending to
 * BASIN_MERGED if a better basin holds this one. */
bool arrival_begin(struct descent *descent, struct descents *descents);
bool arrival_advance(struct descent *descent, struct descents *descents);
