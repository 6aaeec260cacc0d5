/* Finds the parameters that have no effect. */
#pragma once

#include "master/search/descent/state.h"

/* Moves each parameter that may have no effect a long way. False if there is none to try. */
bool effects_plan(struct descent *descent, const struct registry *registry);
/* Returns whether it has planned further moves. */
bool effects_take(struct descent *descent, struct registry *registry);
