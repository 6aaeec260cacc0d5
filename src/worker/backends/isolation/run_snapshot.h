/* Keeps the last run's files for the user: its folder, what it printed, and its parameters. */
#pragma once

#include "worker/backends/isolation/link.h"

/* Creates the folder, or accepts an empty one. */
bool snapshot_prepare(const char *folder, struct error *error);
bool snapshot_save(const struct link *link, const char *folder, const double *values,
                   const struct simulation *result, struct error *error);

/* Keeps a failed run in the first free <archive>.failed/N, unless `keep_failed` are taken. All
 * workers share these folders. *n_tried starts at 0 and spares looking at them again. */
void snapshot_save_failed(const struct link *link, size_t *n_tried, const double *values,
                          const struct simulation *result);
