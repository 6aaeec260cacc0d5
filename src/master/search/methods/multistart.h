/* The loop of a search: UCB picks a kind of start, which offers a lone sample or a descent.
 * Descents ask for their points a batch at a time, and the registry keeps what they find. Nothing
 * waits: while one descent's batch is out, others go on or begin. */
#pragma once

#include "master/search/core/method.h"

extern const struct method multistart_method;
