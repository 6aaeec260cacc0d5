/* The side of struct search_core that only search.c uses. */
#pragma once

#include "master/search/core/method.h"

void core_init(struct search_core *core, const struct search_problem *problem);
void core_free(struct search_core *core);
/* Adds a result to the history and returns its row. `scratch` holds dim + n_screens values. */
size_t core_record(struct search_core *core, const struct search_result *result, double *scratch);
