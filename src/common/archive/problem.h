/* Brings a config to an archive: what it describes, and how it scores a sample. */
#pragma once

#include "common/archive/archive.h"

/* Fills an empty problem, all but the simulator's files. */
void problem_describe(struct archive_problem *problem, const struct config *config);
/* Reads the simulator's files for their checksums. */
bool problem_add_files(struct archive_problem *problem, const struct config *config,
                       struct error *error);
/* Of the description and the files: equal for runs whose results may be mixed. */
uint32_t problem_checksum(const struct archive_problem *problem);

struct scorer {
    const struct config *config;
    struct score score; /* of the latest sample; the reward is NaN unless it is ok */
    double *screens;
};

struct scorer scorer_make(const struct config *config);
/* Sets the objective and violation from the values and outputs. The status moves between ok and
 * invalid as they turn out finite or not. */
void scorer_score(struct scorer *scorer, struct sample *sample);
/* The same for a row of the table. */
void scorer_score_row(struct scorer *scorer, struct sample_table *samples, size_t row);
void scorer_free(struct scorer *scorer);
