/* What a descent that has ended teaches about the landscape and about its source. */
#pragma once

#include "master/search/descent/state.h"

/* `typical` is whether it started from an exploration sample. */
void lessons_note_character(struct atlas *atlas, const struct descent *descent, bool typical);
/* What it found, where a new optimum that ties with the best counts 1. */
double lessons_credit(struct atlas *atlas, const struct descent *descent);
