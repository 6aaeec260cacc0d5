/* The calls of libmmopt that read a search's optima. */
#include "library/handle.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

static int list_optima(struct mmopt_search *handle, const void *arguments) {
    (void)arguments;
    if (handle->listed_rows != handle->n_rows) {
        free(handle->optima);
        handle->n_optima = search_optima(handle->search, &handle->optima);
        handle->listed_rows = handle->n_rows;
    }
    return MMOPT_OK;
}

size_t mmopt_search_optimum_count(struct mmopt_search *search) {
    return handle_call(search, list_optima, NULL) == MMOPT_OK ? search->n_optima : 0;
}

static const struct optimum *find_optimum(struct mmopt_search *handle, size_t rank) {
    if (handle_call(handle, list_optima, NULL) != MMOPT_OK)
        return NULL;
    if (rank < handle->n_optima)
        return &handle->optima[rank];
    error_set(&handle->error, ERROR_USAGE, "there is no rank %zu among %zu optima", rank,
              handle->n_optima);
    return NULL;
}

int mmopt_search_optimum(struct mmopt_search *search, size_t rank, struct mmopt_optimum *optimum,
                         double *point) {
    const struct optimum *found = find_optimum(search, rank);
    if (!found)
        return MMOPT_ERROR;
    if (optimum)
        *optimum = (struct mmopt_optimum){
            .objective = search->maximize ? found->reward : 0 - found->reward,
            .standard_error = found->standard_error,
            .repeats = found->repeats,
            .converged = found->converged,
            .flat = found->flat,
        };
    if (point)
        memcpy(point, handle_point(search, search->row_entries[found->row]),
               search->problem.dim * sizeof *point);
    return MMOPT_OK;
}

struct detail {
    const char *name;
    double value;
};

static int pick_detail(struct mmopt_search *handle, size_t count, const struct detail *details,
                       const char *name, double *value) {
    if (!handle_require(handle, name, "the name") || !handle_require(handle, value, "the value"))
        return MMOPT_ERROR;
    for (size_t i = 0; i < count; i++)
        if (strcmp(details[i].name, name) == 0) {
            *value = details[i].value;
            return MMOPT_OK;
        }
    return handle_status(error_set(&handle->error, ERROR_USAGE, "there is no detail \"%s\"", name));
}

int mmopt_search_optimum_detail(struct mmopt_search *search, size_t rank, const char *name,
                                double *value) {
    const struct optimum *found = find_optimum(search, rank);
    if (!found)
        return MMOPT_ERROR;
    const struct detail details[] = {
        {"result", (double)found->row},
        {"on_rim", found->on_rim},
        {"tolerance", found->tolerance},
    };
    return pick_detail(search, LENGTH(details), details, name, value);
}

struct outlook_request {
    const char *name;
    double *value;
};

static double results_by(size_t row) {
    return row == NO_ROW ? 0 : (double)row + 1;
}

static int tell_outlook(struct mmopt_search *handle, const void *arguments) {
    const struct outlook_request *request = arguments;
    struct search_outlook outlook = {NO_ROW, NO_ROW, NAN, false, false};
    if (handle->search)
        outlook = search_outlook(handle->search);
    const struct detail details[] = {
        {"settled", outlook.settled},
        {"chance", outlook.chance},
        {"last_gain", results_by(outlook.last_gain)},
        {"last_new_optimum", results_by(outlook.last_new)},
    };
    return pick_detail(handle, LENGTH(details), details, request->name, request->value);
}

int mmopt_search_outlook(struct mmopt_search *search, const char *name, double *value) {
    return handle_call(search, tell_outlook, &(struct outlook_request){name, value});
}

static int is_idle(struct mmopt_search *handle, const void *arguments) {
    size_t parameter = *(const size_t *)arguments;
    if (parameter >= handle->problem.dim)
        return handle_status(
            error_set(&handle->error, ERROR_USAGE, "there is no parameter %zu", parameter));
    return handle->search && search_is_idle(handle->search, parameter);
}

int mmopt_search_is_idle(struct mmopt_search *search, size_t parameter) {
    return handle_call(search, is_idle, &parameter);
}
