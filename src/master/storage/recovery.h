/* Finds what earlier launches left: the archive, its journal, and whatever is sound of either. */
#pragma once

#include "common/archive/files.h"
#include "master/planning/checkpoint.h"

struct change_consent {
    bool given;     /* --accept-changes */
    unsigned found; /* is set to the changes that were accepted: a set of enum config_change */
    size_t added;   /* contexts, which need no consent */
};

/* Gives an archive of the config's problem, empty if the run is new. A file that cannot be used
 * whole is kept under another name. Fails if the inputs have changed, unless that is accepted.
 * Call recovery_finish in any case; the archive, if any, is the caller's. */
bool recovery_open(struct remains *remains, const struct archive_files *files,
                   const struct config *config, struct change_consent *changes,
                   struct error *error);
void recovery_finish(struct remains *remains);
