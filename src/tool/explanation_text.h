/* What is known about each optimum, in words and tables. */
#pragma once

#include "tool/analysis/explain.h"

/* Prints those that were explained to standard output. */
void explanations_print(const struct archive *archive, const struct explanation *explanations,
                        const char *scatter);
