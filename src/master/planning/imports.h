/* Starts a run from what the user knows: the start point, and the files in run.start_from. */
#pragma once

#include "master/planning/planner.h"

/* Doing either again on a resume changes nothing. */
void imports_suggest_start(struct planner *planner);
/* Adds the file's results that the archive lacks, and suggests its points that have none. */
bool imports_apply(struct planner *planner, const char *path, struct error *error);
/* Whether every result in the files of run.start_from has the trace terms of this config. */
bool imports_have_trace_terms(const struct config *config);
/* Gives a map that has started again from its stored results the branches that its archive lists.
 */
void imports_restore_branches(struct planner *planner, const char *path);
