/* What a launcher such as mpirun or srun tells a process through its environment. */
#pragma once

#include "common/base/error.h"

/* Whether one that speaks to MPI libraries has started this process. */
bool launcher_offers_mpi(void);
/* For a process that finds itself alone. Fails if it is one of several that were meant to work
 * together, since each would take the whole run on itself. Only the first gets a message. */
bool launcher_check_alone(struct error *error);
