/* Shows one point in each of its cases. */
#pragma once

#include "common/archive/archive.h"

#include <stdio.h>

/* NULL in a run without cases. */
const char *case_name(const struct archive *archive, size_t row);
/* A case's outputs at an optimum, as outputs_of_optimum gives them. */
double *case_outputs(const struct archive *archive, const struct archive_optimum *optimum,
                     size_t row);
/* A line for each case of the optimum's trial: its variables, outputs and objective. */
void case_table_print(const struct archive *archive, const struct archive_optimum *optimum,
                      FILE *stream);
/* For each value, whether it differs between the cases of this row's trial. The caller frees it. */
bool *case_varying_values(const struct archive *archive, size_t row);
