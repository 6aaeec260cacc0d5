/* While the user's start point is being simulated, idle workers take the first probes of its
 * descent. That descent begins once they are all back, and finds them among the landmarks. */
#pragma once

#include "master/search/starts/start.h"

/* Offers the next probe, if one is due, for a descent of this radius. */
bool start_probes_offer(struct start_context *context, double radius, struct candidate *sample);
/* False if the outcome is not one of theirs. */
bool start_probes_take(struct start_context *context, const struct outcome *outcome);
/* Whether the first descent must wait, for the start or for them. */
bool start_probes_are_awaited(const struct start_context *context);
