/* One context's samples as its search saw them: points in the unit cube, and rewards of which
 * higher is better. The search's own rules for scale and for the final list then apply. */
#pragma once

#include "common/archive/archive.h"
#include "master/search/search.h"

struct landscape {
    const struct archive *archive;
    size_t context;
    const struct axis *axes;
    struct search *search;
    const struct history *history;
    size_t *samples; /* the archive's row for each row of the history */
    bool *ordered;   /* by axis, as landscape_is_ordered */
};

/* The archive must have been read in full. */
void landscape_load(struct landscape *landscape, const struct archive *archive, size_t context,
                    const struct search_options *options);
void landscape_free(struct landscape *landscape);

/* The index among the values of the free parameter that is this axis. */
size_t landscape_column(const struct space *space, size_t axis);
/* False for a list of choices, which has no order to move in. */
bool landscape_is_ordered(const struct space *space, size_t axis);
/* Whether two rows agree on every axis that is a list of choices. */
bool landscape_same_choices(const struct landscape *landscape, size_t row, size_t other);
/* The row is NO_ROW if the sample lies outside the archive's present ranges. */
struct optimum landscape_optimum(const struct landscape *landscape,
                                 const struct archive_optimum *optimum);
/* Appends to `count` optima a run's own that lie in this context's ranges. Returns how many. */
size_t landscape_add_optima(const struct landscape *landscape,
                            const struct archive_findings *findings, size_t count,
                            struct optimum **optima);
/* Appends the optima to the findings. */
void landscape_list(const struct landscape *landscape, size_t count, const struct optimum *optima,
                    struct archive_findings *findings);
