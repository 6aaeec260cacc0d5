/* A check of an optimum: a descent that starts beside it, to see whether it comes back. */
#pragma once

#include "master/search/descent/state.h"

/* The check that a converged optimum needs next, or NO_CHECK. */
enum check shift_next_check(const struct registry *registry, size_t index);
/* About how far from the optimum that check starts. */
double shift_length(const struct registry *registry, size_t index, enum check check);
/* Plans the start's sample. False if too many have failed. */
bool shift_plan(struct descent *descent, const struct registry *registry);
/* Returns whether the basin in which the descent has landed adds to the list. */
bool shift_judge(const struct descent *descent, struct registry *registry);
