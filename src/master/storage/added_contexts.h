/* Lets a run go on in its archive with more contexts than it had, wherever the config puts them. */
#pragma once

#include "common/archive/tail.h"

struct added_contexts {
    size_t *places; /* the config's index for each of the archive's contexts */
    /* The config with only those, in their old order and under their old names, and its problem. */
    struct config *config;
    struct archive_problem problem;
};

/* False, with nothing to free, unless the config has all of the archive's contexts and more. */
bool added_contexts_find(struct added_contexts *added, const struct archive *archive,
                         const struct config *config);
/* Gives the archive's rows, and the results that wait for one, their contexts' new indices. */
void added_contexts_apply(const struct added_contexts *added, const struct config *config,
                          struct archive *archive, struct tail *tail);
void added_contexts_free(struct added_contexts *added);
/* Fails if they would change whether a variable separates maps, which only a default can do. */
bool added_contexts_keep_maps(const struct added_contexts *added, const struct config *config,
                              struct error *error);
