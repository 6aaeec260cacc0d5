/* The variables that a simulator gets. */
#pragma once

#include "common/config/config.h"

/* This process's, without those by which an MPI library would take the simulator for a rank of
 * this job, and with the config's own unless the back end sets those. The list ends with NULL. */
char **environment_make(const struct config *config);
void environment_free(char **environment);
