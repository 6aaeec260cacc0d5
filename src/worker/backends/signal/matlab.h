/* Vectors in a MAT-file, named as in MATLAB: `v`, `out.speed`, `y(:,2)`, `runs(3).gain(1)`. */
#pragma once

#include "worker/backends/signal/matrix.h"
#include "worker/backends/signal/trace.h"

/* By default the time is `time`, `t` or `tout` beside the signal or in a struct around it, else the
 * first column or row of the signal's matrix. */
bool matlab_read(mat_t *file, const struct selection *selection, struct trace *trace,
                 struct error *error);
