/* Most descents lead to an optimum that is known. This picks the one to test against. */
#pragma once

#include "master/search/descent/state.h"

/* Sets up descent->valley, and returns true, if a test is worth its probes now. */
bool heading_choose_test(struct descent *descent, const struct descents *descents);
