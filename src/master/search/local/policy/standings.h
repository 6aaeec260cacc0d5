/* The optima that a team stands for: every reviewed cluster, and each one still on its way that
 * nothing places in the basin of another. */
#pragma once

#include "master/search/local/policy/team.h"

/* The team must have a cluster. The caller frees the list. */
size_t standings_list(const struct team *team, struct optimum **optima);
