/* Where the check of an optimum starts: beside it, to see whether it comes back. */
#pragma once

#include "master/search/descent/state.h"

/* Plans the start's sample. False if too many have failed. */
bool shift_plan(struct descent *descent, const struct registry *registry);
