/* Error bars as text for people, and as fields of an optimum's record. */
#pragma once

#include "tool/uncertainty/uncertainty.h"
#include "tool/writer.h"

#include <stdio.h>

void uncertainties_print(const struct uncertainties *all);
/* For formats that have no room for them. */
void uncertainties_print_remarks(const struct uncertainties *all, FILE *stream);
/* `optimum` is HEADING for the heading. */
void uncertainty_write(struct writer *writer, const struct uncertainties *all, size_t optimum);
