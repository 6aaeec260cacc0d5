/* What one launch starts from: the archive, resumed or new, with its searches and imports. */
#pragma once

#include "common/archive/files.h"
#include "common/config/secrets.h"
#include "master/planning/planner.h"
#include "master/planning/recheck.h"

struct launch {
    const struct config *config;
    struct secrets secrets;
    struct archive *archive;
    struct planner planner;
    struct recheck *recheck;
    size_t fixed_window; /* how many proposals to keep open; 0 to follow the workers */
    bool restarted;      /* the searches began anew, although the problem is the same */
};

struct launch_options {
    size_t n_workers;
    bool accept_changes;
};

/* The caller holds the lock. The archive's file stays as it is. Free the launch even on failure. */
bool launch_open(struct launch *launch, const struct config *config,
                 const struct archive_files *files, struct launch_options options,
                 struct error *error);
/* Whether the run has no result at all. */
bool launch_is_empty(const struct launch *launch);
/* Accepts all zero. */
void launch_free(struct launch *launch);
