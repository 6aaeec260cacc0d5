/* What the stored outputs show when several samples are taken together. */
#pragma once

#include "common/archive/archive.h"

/* An optimum's outputs, for the caller to free. Under noise they are means, over the same
 * simulations as its objective. */
double *outputs_of_optimum(const struct archive *archive, const struct archive_optimum *optimum);

/* Whether the parameters have had any effect on any output, or without outputs on the objective.
 * The values are stored in archives. */
enum response {
    RESPONSE_UNKNOWN = -1, /* fewer than two different points have succeeded */
    RESPONSE_NONE,
    RESPONSE_SOME,
};

/* An enum response for each context, for the caller to free. */
int32_t *outputs_responses(const struct archive *archive);
