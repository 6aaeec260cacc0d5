/* Probes for directions in which an optimum is flat: one parameter alone, or a shift along its
 * softest direction. */
#pragma once

#include "master/search/descent/state.h"

/* Moves each parameter that may have no effect a long way. False if there is none to try. */
bool effects_plan(struct descent *descent, const struct registry *registry);
void effects_take(const struct descent *descent, struct registry *registry);
/* Plans the start of a descent with a `shift`. */
void effects_plan_shift(struct descent *descent, const struct registry *registry);
