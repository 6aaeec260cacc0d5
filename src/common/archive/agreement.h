/* Decides whether fresh results of one point agree with its stored ones, allowing for rounding and
 * for noise. An exact simulator that has not changed takes one fresh result. */
#pragma once

#include "common/archive/samples.h"

struct row_range {
    size_t first, end;
};

enum agreement_verdict {
    AGREEMENT_SAME,
    AGREEMENT_UNDECIDED, /* it takes another result to tell noise from a change */
    AGREEMENT_DIFFERENT,
};

/* The means of one output. */
struct difference {
    size_t output;
    double stored, fresh;
};

struct agreement;

/* For the point of `row`, which is ok and among `rows`, all of one origin. The table must outlive
 * the result. */
struct agreement *agreement_create(const struct sample_table *samples, struct row_range rows,
                                   size_t row);
void agreement_free(struct agreement *agreement);
/* Takes one more result. Sets the difference for AGREEMENT_DIFFERENT. */
enum agreement_verdict agreement_add(struct agreement *agreement, const double *outputs,
                                     struct difference *difference);

/* For two runs that cannot be simulated again. Whether an output without noise differs at a point
 * that both have among their first rows. The first run's repeats tell the noise; if it has none,
 * `presume_exact` does. */
bool agreement_find_conflict(const struct sample_table *first, const struct sample_table *second,
                             bool presume_exact, struct difference *difference);

/* The median size of the objective over these rows, or 0. */
double agreement_usual_objective(const struct sample_table *samples, struct row_range rows);
/* Whether the row was read from a CSV file. */
bool agreement_is_from_sheet(const struct sample_table *samples, size_t row);
