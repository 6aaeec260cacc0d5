/* Notices when a config no longer matches the results in its archive. */
#pragma once

#include "common/archive/archive.h"

struct changes {
    unsigned kinds; /* a set of enum config_change */
    char *lines;    /* one for each difference; the caller frees them */
};

/* `problem` is the config's, with its files. */
struct changes changes_find(const struct archive *archive, const struct archive_problem *problem,
                            const struct config *config);
/* Whether the run may go on. If not, the error names the changes and the ways on. */
bool changes_allow(const struct changes *changes, const char *path, bool accepted,
                   struct error *error);
