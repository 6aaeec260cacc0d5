/* Starts a run from what the user knows: the start point, and the files in run.start_from. */
#pragma once

#include "master/planning/planner.h"

/* Adds the known results that the archive lacks, and suggests the points that have none.
 * Doing it again on a resume changes nothing. */
bool imports_apply(struct planner *planner, struct error *error);
