/* Scores an archive's stored outputs under another objective or other constraints. */
#pragma once

#include "common/archive/archive.h"

/* What to change. Whatever is NULL or empty stays as the run had it. */
struct goal_change {
    const char *config_path; /* takes the place of the run's config */
    const char *minimize, *maximize;
    size_t n_overrides, n_constraints;
    char **overrides;
    char **constraints; /* added to those of the config */
};

/* The archive's config with the change, loaded without the simulator. NULL on error. */
struct config *rescore_config(const struct archive *archive, const struct goal_change *change,
                              struct error *error);
/* Gives the archive in memory that config's objective. Its optima are then out of date. */
void rescore_samples(struct archive *archive, const struct config *config);
