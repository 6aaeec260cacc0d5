/* The calls of libmmopt that drive a search. */
#include "library/handle.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The arguments of a call; each uses some of them. */
struct request {
    const double *point;
    uint64_t ticket;
    size_t n_values;
    const double *values;
    uint64_t *asked_ticket;
    double *asked_point;
};

/* Makes room for one more entry and returns its point. */
static double *next_point(struct mmopt_search *handle) {
    RESERVE(handle->entries, handle->entries_capacity, handle->n_entries + 1);
    RESERVE(handle->points, handle->points_capacity, (handle->n_entries + 1) * handle->problem.dim);
    return handle_point(handle, handle->n_entries);
}

/* Copies the caller's point to the next entry, without its rounding errors on stepped axes. */
static bool take_point(struct mmopt_search *handle, const double *point) {
    if (!handle_require(handle, point, "the point"))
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
    return !n_values || handle_require(handle, values, "the array of values");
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
        .point = handle_point(handle, index),
        .reward = reward_of(handle, n_values, values),
        .residuals = values,
        .constraints = n_values ? values + objective_count(&handle->problem) : NULL,
    };
    search_tell(handle->search, &result);
    entry->open = false;
    RESERVE(handle->row_entries, handle->rows_capacity, handle->n_rows + 1);
    handle->row_entries[handle->n_rows++] = index;
}

static int suggest(struct mmopt_search *handle, const void *arguments) {
    const struct request *request = arguments;
    if (!take_point(handle, request->point) || !handle_start(handle))
        return MMOPT_ERROR;
    search_suggest(handle->search, handle_point(handle, handle->n_entries));
    return MMOPT_OK;
}

int mmopt_search_suggest(struct mmopt_search *search, const double *point) {
    return handle_call(search, suggest, &(struct request){.point = point});
}

static int import(struct mmopt_search *handle, const void *arguments) {
    const struct request *request = arguments;
    if (!take_point(handle, request->point) ||
        !check_values(handle, request->n_values, request->values) || !handle_start(handle))
        return MMOPT_ERROR;
    handle->entries[handle->n_entries] =
        (struct entry){.proposal = {.ticket = NO_TICKET, .stage = STAGE_IMPORTED}};
    tell_entry(handle, handle->n_entries++, request->n_values, request->values);
    return MMOPT_OK;
}

int mmopt_search_import(struct mmopt_search *search, const double *point, size_t n_values,
                        const double *values) {
    return handle_call(search, import,
                       &(struct request){.point = point, .n_values = n_values, .values = values});
}

static int ask(struct mmopt_search *handle, const void *arguments) {
    const struct request *request = arguments;
    if (!handle_require(handle, request->asked_ticket, "the ticket") ||
        !handle_require(handle, request->asked_point, "the point") || !handle_start(handle))
        return MMOPT_ERROR;
    double *asked = next_point(handle);
    struct entry *entry = &handle->entries[handle->n_entries];
    enum ask_status status = search_ask(handle->search, &entry->proposal, asked);
    if (status != ASK_POINT)
        return status == ASK_WAIT ? MMOPT_WAIT : MMOPT_DONE;
    entry->open = true;
    memcpy(request->asked_point, asked, handle->problem.dim * sizeof *asked);
    *request->asked_ticket = handle->n_entries++;
    return MMOPT_OK;
}

int mmopt_search_ask(struct mmopt_search *search, uint64_t *ticket, double *point) {
    return handle_call(search, ask,
                       &(struct request){.asked_ticket = ticket, .asked_point = point});
}

static int tell(struct mmopt_search *handle, const void *arguments) {
    const struct request *request = arguments;
    if (!check_values(handle, request->n_values, request->values))
        return MMOPT_ERROR;
    if (request->ticket >= handle->n_entries || !handle->entries[request->ticket].open)
        return handle_status(error_set(&handle->error, ERROR_USAGE,
                                       "ticket %" PRIu64 " was told already, or never given out",
                                       request->ticket));
    tell_entry(handle, request->ticket, request->n_values, request->values);
    return MMOPT_OK;
}

int mmopt_search_tell(struct mmopt_search *search, uint64_t ticket, size_t n_values,
                      const double *values) {
    return handle_call(search, tell,
                       &(struct request){.ticket = ticket, .n_values = n_values, .values = values});
}
