/* Every result that a search has been told, with points in the unit cube. */
#pragma once

#include "master/search/search.h"

#include <math.h>

struct history {
    size_t dim, n_residuals, n_constraints, n_screens;
    size_t count, capacity;
    double *points;      /* count x dim */
    double *rewards;     /* NaN if failed */
    double *violations;  /* the sum of positive excesses: 0 if feasible, infinite if failed */
    double *residuals;   /* count x n_residuals */
    double *constraints; /* count x n_constraints: those on outputs, then the screens */
    unsigned char *stages;
    size_t best;     /* by history_better; NO_ROW until a simulation succeeds */
    uint32_t *table; /* finds a point's first row */
    size_t table_size;
    size_t distinct; /* points, counting repeats once */
};

void history_init(struct history *history, const struct search_problem *problem);
void history_free(struct history *history);
/* `screens` holds the screens' excesses. Returns the row. */
size_t history_add(struct history *history, const double *unit_point,
                   const struct search_result *result, const double *screens);
/* The first row with exactly this point, or NO_ROW. */
size_t history_find(const struct history *history, const double *unit_point);

/* The sum of the positive excesses; infinite if one is not a number. */
double excess_sum(size_t count, const double *excesses);

double history_distance(const struct history *history, size_t row, size_t other);

static inline const double *history_point(const struct history *history, size_t row) {
    return history->points + row * history->dim;
}

/* Feasible beats infeasible beats failed; then the smaller violation or the higher reward. */
static inline bool history_better(const struct history *history, size_t row, size_t other) {
    if (history->violations[row] != history->violations[other])
        return history->violations[row] < history->violations[other];
    return history->rewards[row] > history->rewards[other];
}
