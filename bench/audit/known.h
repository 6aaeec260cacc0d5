/* The best points that are known, from best.tsv. The program `survey` renews that table. */
#pragma once

#include "posed.h"

#include "common/base/error.h"

struct known {
    double best[VARIANT_COUNT]; /* NaN for a variant that the audit leaves out */
    double points[VARIANT_COUNT][MOST_PARAMETERS];
};

/* Whether the audit takes this problem. */
bool is_audited(const struct published *source);
/* Whether a variant's best can differ from the plain one, so that it has a row of its own. */
bool has_own_best(const struct published *source, enum variant variant);

bool known_read(struct known *known, const struct published *source, struct error *error);
/* Poses the problem and gives its best; false if the audit leaves this case out. */
bool known_pose(const struct known *known, const struct published *source, enum form form,
                enum variant variant, struct posed *posed, double *best);
