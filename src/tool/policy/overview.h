/* Tells people where each branch is the best, and how well the table interpolates. */
#pragma once

#include "tool/policy/stored.h"

void overview_print(const struct stored_policy *stored);
