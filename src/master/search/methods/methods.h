/* Every method but `auto`. */
#pragma once

#include "master/search/method.h"

extern const struct method sample_method;
