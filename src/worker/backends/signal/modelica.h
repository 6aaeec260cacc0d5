/* The result files of OpenModelica and Dymola. Their layout is in the OpenModelica User's Guide,
 * under "The MATv4 Result File Format". */
#pragma once

#include "worker/backends/signal/matrix.h"
#include "worker/backends/signal/trace.h"

struct modelica;

/* Gives NULL for a MAT-file of another kind. Call modelica_close even if this fails. */
bool modelica_open(mat_t *file, struct modelica **results, struct error *error);
void modelica_close(struct modelica *results);
/* A parameter is constant over the simulated time. */
bool modelica_read(const struct modelica *results, const struct selection *selection,
                   struct trace *trace, struct error *error);
