/* One launch's hold on a run: from opening or resuming its archive to writing it for the last time.
 */
#pragma once

#include "common/archive/files.h"
#include "common/config/secrets.h"
#include "master/planning/planner.h"

struct launch {
    const struct config *config;
    struct secrets secrets;
    struct archive_files files;
    struct archive *archive;
    struct planner planner;
    size_t fixed_window; /* how many proposals to keep open; 0 to follow the workers */
    bool resumed;
};

/* Locks the archive and restores the searches. Free the launch even on failure. */
bool launch_open(struct launch *launch, const struct config *config, size_t n_workers,
                 bool accept_changes, struct error *error);
/* Writes the archive, which then stands without its journal. */
bool launch_close(struct launch *launch, enum stop_reason reason, const char *message,
                  struct error *error);
/* Whether the run has no result at all. */
bool launch_is_empty(const struct launch *launch);
/* Removes the files of an empty run, whose simulator never started. */
void launch_discard(struct launch *launch);
void launch_free(struct launch *launch);
