/* What `mmopt status` says of each case. */
#pragma once

#include "tool/filter.h"
#include "tool/writer.h"

void status_print_cases(const struct filter *filter);
void status_write_cases(struct writer *writer, const struct filter *filter);
