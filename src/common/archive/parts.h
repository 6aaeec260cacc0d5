/* Where each part of an archive lies in the file. Each function both writes and reads its part. */
#pragma once

#include "common/archive/store.h"

void parts_run(struct store *store, struct archive_run *run);
void parts_problem(struct store *store, struct archive_problem *problem);
/* HDF5 keeps no checksum of texts. This one also tells whose rows a damaged archive holds. */
void parts_seal(struct store *store, const struct archive_problem *problem);
/* The names and units of two matrices that exist already. */
void parts_headings(struct store *store, const char *parameters, const char *outputs,
                    struct archive_problem *problem);
/* A reader provides the room. */
void parts_parameter_headings(struct store *store, const char *path, struct space *space);
void parts_samples(struct store *store, struct sample_table *table, enum archive_detail detail);
void parts_messages(struct store *store, struct sample_table *table);
void parts_optima(struct store *store, struct archive_findings *findings);
void parts_checks(struct store *store, struct archive_findings *findings);
void parts_idle(struct store *store, struct archive_findings *findings, const struct space *space);
void parts_outlooks(struct store *store, struct archive_findings *findings, size_t count);
void parts_clusters(struct store *store, struct archive_findings *findings, size_t dim);
void parts_checkpoint(struct store *store, struct archive_checkpoint *checkpoint, bool with_state);
