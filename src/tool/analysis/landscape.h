/* One context's samples as its search saw them: points in the unit cube, and rewards of which
 * higher is better. The search's own rules for scale and for the final list then apply. */
#pragma once

#include "common/archive/archive.h"
#include "master/search/core/candidate.h"

struct landscape {
    const struct archive *archive;
    size_t context;
    struct search_core core;
    size_t *samples; /* the archive's row for each row of core.history */
};

/* The archive must have been read in full. */
void landscape_load(struct landscape *landscape, const struct archive *archive, size_t context,
                    const struct search_options *options);
void landscape_free(struct landscape *landscape);

/* The index among the values of the free parameter that is this axis. */
size_t landscape_column(const struct space *space, size_t axis);
/* False for a list of choices, which has no order to move in. */
bool landscape_is_ordered(const struct space *space, size_t axis);
/* The row is NO_ROW if the sample lies outside the archive's present ranges. */
struct optimum landscape_optimum(const struct landscape *landscape,
                                 const struct archive_optimum *optimum);
/* The standard deviation of single runs at an optimum. */
double landscape_noise(const struct optimum *optimum);
/* Points closer than this in the unit cube count as one answer, unless more is known. */
double landscape_separation(const struct landscape *landscape);
/* Ranks the optima, and appends those that the options admit. */
void landscape_list(const struct landscape *landscape, size_t count, struct optimum *optima,
                    struct archive_findings *findings);
