/* Sorts a policy's contexts into maps. */
#pragma once

#include "common/policy/policy.h"

/* Sets the table's variables and maps, the slots and the obstacle. */
void maps_build(struct policy *policy);
void maps_free(struct policy *policy);
