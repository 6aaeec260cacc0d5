/* Points that the user already has, from a CSV file named in run.start_from. */
#pragma once

#include "common/config/config.h"

/* Each point lies in the space: space_reduce succeeds on its values. A row without a result that
 * names no context appears once for each context, and a result once for each case that it fits. */
struct known_points {
    size_t count;
    size_t *contexts, *cases;
    double *values;  /* count x space.n_values */
    bool *simulated; /* it came with every output */
    double *outputs; /* count x n_outputs; NaN unless simulated */
    size_t skipped;  /* rows of failed runs, and results from outside this config's space */
};

/* Whether a start_from file is an archive, going by its name. Any other is read as CSV. */
bool known_is_archive(const char *path);
bool known_read(const struct config *config, const char *path, struct known_points *points,
                struct error *error);
void known_free(struct known_points *points);
