/* The calls of libmmopt that drive a search and read its optima. */
#include "library/handle.h"

#include "common/base/memory.h"
#include "library/blas_threads.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double *entry_point(const struct mmopt_search *handle, size_t entry) {
    return handle->points + entry * handle->problem.dim;
}

/* Makes room for one more entry and returns its point. */
static double *next_point(struct mmopt_search *handle) {
    RESERVE(handle->entries, handle->entries_capacity, handle->n_entries + 1);
    RESERVE(handle->points, handle->points_capacity, (handle->n_entries + 1) * handle->problem.dim);
    return entry_point(handle, handle->n_entries);
}

static bool require(struct mmopt_search *handle, const void *pointer, const char *name) {
    return handle && (pointer || error_set(&handle->error, ERROR_USAGE, "%s is NULL", name));
}

/* Copies the caller's point to the next entry, without its rounding errors on stepped axes. */
static bool take_point(struct mmopt_search *handle, const double *point) {
    if (!require(handle, point, "the point"))
        return false;
    double *taken = next_point(handle);
    for (size_t i = 0; i < handle->problem.dim; i++) {
        const struct axis *axis = &handle->axes[i];
        double value = point[i];
        taken[i] = axis->step > 0 ? axis_from_unit(axis, axis_to_unit(axis, value))
                                  : fmax(axis->min, fmin(value, axis->max));
        if (!(fabs(taken[i] - value) <= 1e-6 * axis->step))
            return error_set(&handle->error, ERROR_USAGE,
                             "parameter %zu cannot be %.17g (min %g, max %g, step %g)", i, value,
                             axis->min, axis->max, axis->step);
    }
    return true;
}

static size_t objective_count(const struct search_problem *problem) {
    return problem->n_residuals ? problem->n_residuals : 1;
}

static bool check_values(struct mmopt_search *handle, size_t n_values, const double *values) {
    const struct search_problem *problem = &handle->problem;
    size_t expected = objective_count(problem) + problem->n_constraints;
    if (n_values && n_values != expected)
        return error_set(&handle->error, ERROR_USAGE,
                         "a result has %zu values (%zu residuals and %zu constraints), not %zu",
                         expected, problem->n_residuals, problem->n_constraints, n_values);
    return !n_values || require(handle, values, "the array of values");
}

static double reward_of(const struct mmopt_search *handle, size_t n_values, const double *values) {
    if (!n_values)
        return NAN;
    for (size_t i = 0; i < n_values; i++)
        if (!isfinite(values[i]))
            return NAN;
    if (!handle->problem.n_residuals)
        return handle->maximize ? values[0] : -values[0];
    double sum = 0;
    for (size_t i = 0; i < handle->problem.n_residuals; i++)
        sum += values[i] * values[i];
    return isfinite(sum) ? -sum : NAN;
}

static void tell_entry(struct mmopt_search *handle, size_t index, size_t n_values,
                       const double *values) {
    struct entry *entry = &handle->entries[index];
    struct search_result result = {
        .ticket = entry->proposal.ticket,
        .stage = entry->proposal.stage,
        .point = entry_point(handle, index),
        .reward = reward_of(handle, n_values, values),
        .residuals = values,
        .constraints = n_values ? values + objective_count(&handle->problem) : NULL,
    };
    blas_threads_lower();
    search_tell(handle->search, &result);
    blas_threads_restore();
    entry->open = false;
    RESERVE(handle->row_entries, handle->rows_capacity, handle->n_rows + 1);
    handle->row_entries[handle->n_rows++] = index;
}

int mmopt_search_suggest(struct mmopt_search *search, const double *point) {
    if (!take_point(search, point) || !handle_start(search))
        return MMOPT_ERROR;
    search_suggest(search->search, entry_point(search, search->n_entries));
    return MMOPT_OK;
}

int mmopt_search_import(struct mmopt_search *search, const double *point, size_t n_values,
                        const double *values) {
    if (!take_point(search, point) || !check_values(search, n_values, values) ||
        !handle_start(search))
        return MMOPT_ERROR;
    search->entries[search->n_entries] =
        (struct entry){.proposal = {.ticket = NO_TICKET, .stage = STAGE_IMPORTED}};
    tell_entry(search, search->n_entries++, n_values, values);
    return MMOPT_OK;
}

int mmopt_search_ask(struct mmopt_search *search, uint64_t *ticket, double *point) {
    if (!require(search, ticket, "the ticket") || !require(search, point, "the point") ||
        !handle_start(search))
        return MMOPT_ERROR;
    double *asked = next_point(search);
    struct entry *entry = &search->entries[search->n_entries];
    blas_threads_lower();
    enum ask_status status = search_ask(search->search, &entry->proposal, asked);
    blas_threads_restore();
    if (status != ASK_POINT)
        return status == ASK_WAIT ? MMOPT_WAIT : MMOPT_DONE;
    entry->open = true;
    memcpy(point, asked, search->problem.dim * sizeof *point);
    *ticket = search->n_entries++;
    return MMOPT_OK;
}

int mmopt_search_tell(struct mmopt_search *search, uint64_t ticket, size_t n_values,
                      const double *values) {
    if (!search || !check_values(search, n_values, values))
        return MMOPT_ERROR;
    if (ticket >= search->n_entries || !search->entries[ticket].open)
        return handle_status(error_set(&search->error, ERROR_USAGE,
                                       "ticket %" PRIu64 " was told already, or never given out",
                                       ticket));
    tell_entry(search, ticket, n_values, values);
    return MMOPT_OK;
}

size_t mmopt_search_optimum_count(struct mmopt_search *search) {
    if (!search)
        return 0;
    if (search->listed_rows != search->n_rows) {
        free(search->optima);
        blas_threads_lower();
        search->n_optima = search_optima(search->search, &search->optima);
        blas_threads_restore();
        search->listed_rows = search->n_rows;
    }
    return search->n_optima;
}

int mmopt_search_optimum(struct mmopt_search *search, size_t rank, struct mmopt_optimum *optimum,
                         double *point) {
    if (!search)
        return MMOPT_ERROR;
    size_t count = mmopt_search_optimum_count(search);
    if (rank >= count)
        return handle_status(error_set(&search->error, ERROR_USAGE,
                                       "there is no rank %zu among %zu optima", rank, count));
    const struct optimum *found = &search->optima[rank];
    if (optimum)
        *optimum = (struct mmopt_optimum){
            .objective = search->maximize ? found->reward : 0 - found->reward,
            .standard_error = found->standard_error,
            .repeats = found->repeats,
            .converged = found->converged,
            .flat = found->flat,
        };
    if (point)
        memcpy(point, entry_point(search, search->row_entries[found->row]),
               search->problem.dim * sizeof *point);
    return MMOPT_OK;
}
