/* Puts into words what the data determine of parameters that they leave open. */
#pragma once

#include "tool/uncertainty/null_space.h"

void combinations_find(const struct local_fit *fit, const struct null_space *null,
                       struct uncertainty *uncertainty);
