/* A trial is one point that a search asks about, simulated once in each case. This joins the rows
 * of each trial and combines their scores. Without cases, every row is a trial of its own. */
#pragma once

#include "common/archive/samples.h"

/* Sets how the cases combine, and joins all rows afresh. The count of cases is set only once. */
void trials_set_rule(struct sample_table *table, struct case_rule rule);
/* For samples.c: adds the newest row to its trial; updates a trial after a row's score changed. */
void trials_join(struct sample_table *table, size_t row);
void trials_combine(struct sample_table *table, size_t row);

/* The row of each case of this row's trial, or NO_SAMPLE. The caller frees the list. */
size_t *trials_rows(const struct sample_table *table, size_t row);
/* The row that stands for this row's trial: the first that failed, else that of the worst case by
 * violation and then by objective. NO_SAMPLE while neither is known. */
size_t trials_worst(const struct sample_table *table, size_t row);
/* Whether this row settled its trial, as its first failure or its last case. */
bool trials_settled_by(const struct sample_table *table, size_t row);
