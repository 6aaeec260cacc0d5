/* Builds the history that search.h describes. */
#pragma once

#include "master/search/search.h"

void history_init(struct history *history, const struct search_problem *problem);
void history_free(struct history *history);
/* `screens` holds the screens' excesses. Returns the row. */
size_t history_add(struct history *history, const double *unit_point,
                   const struct search_result *result, const double *screens);
/* The first row with exactly this point, or NO_ROW. */
size_t history_find(const struct history *history, const double *unit_point);

/* The sum of the positive excesses; infinite if one is not a number. */
double excess_sum(size_t count, const double *excesses);
