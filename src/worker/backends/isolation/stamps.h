/* Notices when the simulator's files change under a run, which would mix two models' results. */
#pragma once

#include "common/config/config.h"

struct stamp;

/* One for each of the simulator's files; release with free(). */
struct stamp *stamps_take(const struct simulator_config *simulator);
bool stamps_check(const struct stamp *stamps, const struct simulator_config *simulator,
                  struct error *error);
