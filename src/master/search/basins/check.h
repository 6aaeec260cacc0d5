/* Checks of a converged optimum, each by a second descent: which one is due, and what it shows. */
#pragma once

#include "master/search/basins/registry.h"

/* The check that it needs next, or NO_CHECK. */
enum check check_next(const struct registry *registry, size_t index);
/* About how far from the optimum that check starts. */
double check_shift(const struct registry *registry, size_t index, enum check check);
/* Returns whether the basin in which the descent has landed adds to the list. */
bool check_judge(struct registry *registry, const struct check_result *result);
/* Whether they have shown it to be an optimum, in a list whose best has this reward. */
bool check_confirms(const struct registry *registry, size_t index, double best);
