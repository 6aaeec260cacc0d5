/* Fills a policy with what an archive has found. */
#pragma once

#include "common/archive/archive.h"
#include "common/policy/policy.h"

/* Takes one branch, or with 0 all, and returns the number of entries. */
size_t policy_fill(struct policy *policy, const struct archive *archive, int branch);
/* By how much the objective is worse than the entries around promise; 0 if it is better. Infinite
 * if the check has failed or broken a constraint, as its objective then says nothing. */
double policy_check_error(const struct archive *archive, const struct archive_check *check);
