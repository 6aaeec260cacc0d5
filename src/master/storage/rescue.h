/* Ends a launch without its planner, which is in the middle of a step. */
#pragma once

#include "common/archive/archive.h"
#include "common/archive/lock.h"

/* Writes the latest checkpoint again, with every later result of the journal, and with the reason
 * for the stop. The journal stays, so that a resume can replay it. Nothing else may be writing.
 * Returns the archive for the caller to free, or NULL on error. */
struct archive *rescue_archive(const struct archive_files *files, struct archive_lock *lock,
                               enum stop_reason reason, struct error *error);
