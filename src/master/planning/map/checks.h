/* Simulates each branch's table between its contexts, as `mmopt policy` would give it. A context
 * has at most one place to check: the centre of the grid's cell that it is the lowest corner of, or
 * if the contexts are scattered, the middle of the way to its farthest neighbour. */
#pragma once

#include "common/archive/trial_scorer.h"
#include "common/policy/policy.h"
#include "master/planning/map/branches.h"

struct cell {
    bool exists;
    size_t *rows, n_rows, capacity; /* of the archive: one for each check of this context */
};

struct checks {
    const struct config *config;
    const struct sample_table *samples;
    const struct branches *branches;
    struct policy *policy;
    struct cell *cells;
    double *places; /* contexts x n_values: the variables there; NaN for all other values */
    size_t failures, successes;
    /* A pass goes through the contexts and their tracks, and skips what has been checked.
     * Each track has two turns: for its own branch, and for one that it gives an overlap. */
    size_t context, track;
    bool outdated; /* the branches have changed since it began */
};

/* All of these must outlive them. */
void checks_init(struct checks *checks, const struct config *config,
                 const struct sample_table *samples, const struct branches *branches);
void checks_free(struct checks *checks);
void checks_transfer(struct checks *checks, struct codec *codec);

/* Gives the next check's context and its point, in the axes' units. False if none is due. A new
 * pass waits until none is open. */
bool checks_next(struct checks *checks, size_t n_open, size_t *context, double *point);
/* Takes the row that stands for a check's trial. */
void checks_take(struct checks *checks, size_t row);
bool checks_are_done(const struct checks *checks);

/* Tells which entries are in the table. */
struct entry_filter {
    bool (*has)(const void *data, size_t context, size_t branch);
    const void *data;
};

/* Fills in the result for the branch around a context, but for the branch's number. False if it
 * has none, if the table has changed since, or if it lacks an entry of the cell. */
bool checks_result(const struct checks *checks, struct trial_scorer *scorer, size_t context,
                   size_t branch, struct entry_filter filter, struct archive_check *result);
