/* The one loop behind every method but `auto`: explore, cluster, then climb with a policy for each
 * cluster. The method's recipe chooses the stages. */
#pragma once

#include "master/search/core/method.h"

extern const struct method pipeline_method;
