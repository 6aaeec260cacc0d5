/* Whether more runs are worth it, as every view of a run puts it. */
#pragma once

#include "common/archive/archive.h"

/* Over several contexts: the latest of their finds, and the highest of their chances. */
struct outlook {
    size_t contexts, settled;
    size_t evaluations;         /* in those contexts, when the stored outlook was made */
    bool dated;                 /* results have come since */
    size_t last_gain, last_new; /* such evaluations by then; NO_SAMPLE if there was none */
    double chance;              /* NaN if there is no estimate */
    bool settling;              /* each context that has not settled is about to */
};

/* `each` has an entry for every context, or is NULL if nothing is known. `chosen` may be NULL for
 * all of them. */
struct outlook outlook_over(const struct archive *archive, const struct archive_outlook *each,
                            const bool *chosen);
bool outlook_is_settled(const struct outlook *outlook);

/* These are for the caller to free, and empty if nothing has been found. */

/* "last gain at 112, last new optimum at 340" */
char *outlook_finds(const struct outlook *outlook);
/* "settled", or "12% chance of more" */
char *outlook_brief(const struct outlook *outlook);
/* "settled: more runs are unlikely to pay (about a 3% chance that ...)" */
char *outlook_verdict(const struct outlook *outlook);
