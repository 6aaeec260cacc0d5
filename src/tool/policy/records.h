/* A policy's table and its checks, as CSV, JSON or an aligned table. */
#pragma once

#include "tool/policy/stored.h"
#include "tool/writer.h"

/* The object `parameters`, or its columns: every value that does not depend on the case. NULL gives
 * empty ones. */
void records_write_values(struct writer *writer, const struct stored_policy *stored,
                          const double *values);
/* Map by map and in the order of the variables: each context's best entry, or all, by branch. */
void records_write_table(const struct stored_policy *stored, enum format format, bool all);
void records_write_checks(const struct stored_policy *stored, enum format format);
/* The centres of the cells that no loaded branch serves. */
void records_write_gaps(const struct stored_policy *stored, enum format format);
