/* What the public struct mmopt_search holds. */
#pragma once

#include "common/base/error.h"
#include "library/arena.h"
#include "master/search/search.h"

#include <mmopt/search.h>

/* A point that was asked for or imported. Its index is the public ticket. */
struct entry {
    struct proposal proposal;
    bool open;
};

struct mmopt_search {
    struct error error;
    struct arena arena; /* owns all that the other members point to */
    bool busy;          /* a call is under way */
    bool out_of_memory; /* the arena has then been released */

    struct search_problem problem;
    struct axis *axes;
    size_t axes_capacity;
    bool maximize, until_settled;

    struct search *search; /* NULL while the description may change */
    struct entry *entries;
    double *points; /* n_entries x dim */
    size_t n_entries, entries_capacity, points_capacity;
    size_t *row_entries; /* the entry of each of the search's rows */
    size_t n_rows, rows_capacity;
    struct optimum *optima;
    size_t n_optima, listed_rows; /* the list is as of this many rows */
};

/* Returns what the public call does. */
typedef int handle_action(struct mmopt_search *handle, const void *arguments);

#pragma GCC visibility push(hidden)
/* Whatever allocates or uses the search is called through this. The handle may be NULL. */
int handle_call(struct mmopt_search *handle, handle_action *action, const void *arguments);
/* Checks the description as a whole and starts the search, unless it has started. */
bool handle_start(struct mmopt_search *handle);
#pragma GCC visibility pop

static inline double *handle_point(const struct mmopt_search *handle, size_t entry) {
    return handle->points + entry * handle->problem.dim;
}

static inline bool handle_require(struct mmopt_search *handle, const void *pointer,
                                  const char *name) {
    if (!pointer)
        error_set(&handle->error, ERROR_USAGE, "%s is NULL", name);
    return pointer != NULL;
}

static inline int handle_status(bool done) {
    return done ? MMOPT_OK : MMOPT_ERROR;
}
