/* A config's constraints on parameters, as a look-up table has them. */
#pragma once

#include "common/policy/policy.h"

/* Needs the slots. */
void rules_build(struct policy *policy);
void rules_free(struct policy *policy);
/* Fills in the values that are neither searched nor among the table's variables. */
void rules_complete(const struct policy *policy, size_t case_index, double *values);
/* Whether the value is the same in every case, given the searched ones and the context. The caller
 * frees the flags. */
bool *rules_same_in_all_cases(const struct space *space);
