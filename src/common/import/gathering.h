/* Sorts imported results into trials. Results of one point in one context belong together, and the
 * second result of a case goes with the second of the others. */
#pragma once

#include "common/archive/samples.h"
#include "common/problem/space.h"

struct gathering {
    const struct space *space;
    struct sample_table results; /* without a rule for cases */
    size_t *cases, capacity;     /* of each result */
};

struct gathering gathering_make(const struct space *space, size_t n_outputs);
void gathering_free(struct gathering *gathering);
/* Copies the sample. */
void gathering_add(struct gathering *gathering, struct sample sample);

/* Returns the number of trials, in the order of their first results. *rows has a result for each
 * trial and case, or NO_SAMPLE, and is for the caller to free. */
size_t gathering_sort(const struct gathering *gathering, size_t **rows);
/* Without a trial's number. */
struct sample gathering_at(const struct gathering *gathering, size_t row);
