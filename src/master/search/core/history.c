#include "master/search/core/history.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

void history_init(struct history *history, const struct search_problem *problem) {
    *history = (struct history){.dim = problem->dim,
                                .n_residuals = problem->n_residuals,
                                .n_constraints = problem->n_constraints + problem->n_screens,
                                .n_screens = problem->n_screens,
                                .best = NO_ROW,
                                .table_size = 64};
    history->table = NEW(uint32_t, history->table_size);
}

void history_free(struct history *history) {
    free(history->points);
    free(history->rewards);
    free(history->violations);
    free(history->residuals);
    free(history->constraints);
    free(history->stages);
    free(history->table);
}

double excess_sum(size_t count, const double *excesses) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += isnan(excesses[i]) ? INFINITY : fmax(excesses[i], 0);
    return sum;
}

/* The slot that holds the point's row plus one, or the empty one where it belongs. */
static uint32_t *find_slot(const struct history *history, const double *point) {
    uint64_t hash = 0;
    for (size_t i = 0; i < history->dim; i++) {
        uint64_t bits;
        memcpy(&bits, &point[i], sizeof bits);
        hash = (hash ^ bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    for (;; hash++) {
        uint32_t *slot = &history->table[hash & (history->table_size - 1)];
        if (!*slot ||
            !memcmp(history_point(history, *slot - 1), point, history->dim * sizeof *point))
            return slot;
    }
}

static void index_row(struct history *history, size_t row) {
    uint32_t *slot = find_slot(history, history_point(history, row));
    if (!*slot) {
        *slot = (uint32_t)row + 1;
        history->distinct++;
    }
}

static void make_room(struct history *history) {
    if (2 * history->count >= history->table_size) {
        free(history->table);
        history->table_size *= 4;
        history->table = NEW(uint32_t, history->table_size);
        history->distinct = 0;
        for (size_t row = 0; row < history->count; row++)
            index_row(history, row);
    }
    if (history->count < history->capacity)
        return;
    RESERVE(history->rewards, history->capacity, history->count + 1);
    size_t rows = history->capacity, size = sizeof(double);
    history->points = memory_resize(history->points, rows * history->dim, size);
    history->violations = memory_resize(history->violations, rows, size);
    history->residuals = memory_resize(history->residuals, rows * history->n_residuals, size);
    history->constraints = memory_resize(history->constraints, rows * history->n_constraints, size);
    history->stages = memory_resize(history->stages, rows, 1);
}

size_t history_add(struct history *history, const double *unit_point,
                   const struct search_result *result, const double *screens) {
    make_room(history);
    size_t row = history->count++, on_outputs = history->n_constraints - history->n_screens;
    bool succeeded = isfinite(result->reward);
    double *constraints = history->constraints + row * history->n_constraints;
    vector_copy(history->dim, history->points + row * history->dim, unit_point);
    for (size_t i = 0; i < history->n_residuals; i++)
        history->residuals[row * history->n_residuals + i] = succeeded ? result->residuals[i] : NAN;
    for (size_t i = 0; i < on_outputs; i++)
        constraints[i] = succeeded ? result->constraints[i] : NAN;
    vector_copy(history->n_screens, constraints + on_outputs, screens);
    double violation = succeeded ? excess_sum(history->n_constraints, constraints) : INFINITY;
    history->violations[row] = violation;
    history->rewards[row] = isfinite(violation) ? result->reward : NAN;
    history->stages[row] = (unsigned char)result->stage;
    index_row(history, row);
    if (isfinite(violation) &&
        (history->best == NO_ROW || history_better(history, row, history->best)))
        history->best = row;
    return row;
}

size_t history_find(const struct history *history, const double *unit_point) {
    uint32_t slot = *find_slot(history, unit_point);
    return slot ? slot - 1 : NO_ROW;
}

double history_distance(const struct history *history, size_t row, size_t other) {
    return sqrt(
        vector_distance2(history->dim, history_point(history, row), history_point(history, other)));
}
