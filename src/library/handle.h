/* What the public struct mmopt_search holds. */
#pragma once

#include "common/base/error.h"
#include "master/search/search.h"

#include <mmopt/search.h>

/* A point that was asked for or imported. Its index is the public ticket. */
struct entry {
    struct proposal proposal;
    bool open;
};

struct mmopt_search {
    struct error error;
    struct search_problem problem;
    struct axis *axes;
    size_t axes_capacity;
    bool maximize;

    struct search *search; /* NULL while the description may change */
    struct entry *entries;
    double *points; /* n_entries x dim */
    size_t n_entries, entries_capacity, points_capacity;
    size_t *row_entries; /* the entry of each of the search's rows */
    size_t n_rows, rows_capacity;
    struct optimum *optima;
    size_t n_optima, listed_rows; /* the list is as of this many rows */
};

/* Checks the description as a whole and starts the search, unless it has started. */
bool handle_start(struct mmopt_search *handle) __attribute__((visibility("hidden")));

static inline int handle_status(bool done) {
    return done ? MMOPT_OK : MMOPT_ERROR;
}
