/* The policy that an archive holds. */
#pragma once

#include "common/archive/archive.h"
#include "common/policy/filling.h"

struct stored_policy {
    struct archive *archive;
    struct config *config;
    struct policy *policy;
    const struct space *space; /* the config's */
    bool *same_in_all_cases;   /* for each value */
    int n_branches;            /* the highest number in any map */
    int branch;                /* the only one that was loaded, or 0 for all */
};

/* Fails if the archive has no optimum on this branch, or with 0 on any. Close it in either case. */
bool stored_policy_open(struct stored_policy *stored, const char *path, size_t branch,
                        struct error *error);
void stored_policy_close(struct stored_policy *stored);

/* Whether a user would set this value from the table: it is searched, or follows from those. */
bool stored_is_result(const struct stored_policy *stored, size_t value);
/* NULL if the context lacks the branch. With 0, the one that a query at the context gives. */
const struct archive_optimum *stored_entry(const struct stored_policy *stored, size_t context,
                                           int branch);
const double *stored_values(const struct stored_policy *stored, size_t sample);
/* Whether the check is of a branch that was loaded. */
bool stored_has_check(const struct stored_policy *stored, const struct archive_check *check);
/* Coarse ones first, and then by the error. */
bool stored_check_is_worse(const struct stored_policy *stored, const struct archive_check *check,
                           const struct archive_check *other);
/* "torque = 120 Nm: objective 0.5 against 0.1", for the caller to free. */
char *stored_check_text(const struct stored_policy *stored, const struct archive_check *check);

enum variable_kinds { SEPARATING = 1, INTERPOLATED = 2, ALL_VARIABLES = 3 };
/* "gear = 2, torque = 135 Nm", for the caller to free. */
char *stored_place_text(const struct stored_policy *stored, const double *values,
                        enum variable_kinds kinds);
/* "torque 110 to 190 Nm, speed 2400 rpm": the extent of a map's contexts, or with `best` of those
 * where that branch is the best. For the caller to free. */
char *stored_extent_text(const struct stored_policy *stored, const struct lookup_map *map,
                         int best);
/* The index of a map's context in the archive. */
size_t stored_context(const struct stored_policy *stored, const struct lookup_map *map,
                      size_t index);
