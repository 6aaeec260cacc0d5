/* The data of an exported header. */
#pragma once

#include "tool/policy/stored.h"

/* Prints the struct lookup_table `lookup_data`, with all that it points to, and the function
 * `lookup_complete`, which does what rules_complete does. */
void c_tables_print(const struct stored_policy *stored, const char *prefix);
