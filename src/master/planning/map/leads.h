/* Starts the work that the branches have queued: tracks into further contexts, sweeps and polishes.
 */
#pragma once

#include "master/planning/map/branches.h"

/* The members of a continuum are chosen anew in sweeps. In the first few, each has little effort,
 * and one that fits gives way even to one that does not yet. The last are for those that still do
 * not. */
enum { FORCED_SWEEPS = 3, SWEEPS = 5, MOST_SWEEPS = 8 };

/* Takes leads from a queue until one starts something. Returns its context, or their number. */
size_t leads_start(struct branches *branches, enum queue_kind kind);
/* Gives the parked leads another chance. */
void leads_unpark(struct branches *branches);

/* A surprise, in the cube, that needs no test unless another optimum is near. */
double leads_harmless_surprise(const struct branches *branches);
/* The surprise up to which a lead's track is taken to stay on its branch. */
double leads_leash(const struct branches *branches, size_t branch, struct lead lead);
/* For a member. */
bool leads_sweep_is_due(const struct branches *branches, size_t context, size_t track);
