/* Notices when the simulator's files change under a run, which would mix two models' results. */
#pragma once

#include "common/config/config.h"

struct file_stamp;

/* One for each of the simulator's files; release with free(). */
struct file_stamp *file_watch_start(const struct simulator_config *simulator);
bool file_watch_check(const struct file_stamp *stamps, const struct simulator_config *simulator,
                      struct error *error);
