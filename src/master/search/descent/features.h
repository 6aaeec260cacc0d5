/* What a descent teaches about the landscape, and what it was worth. */
#pragma once

#include "master/search/descent/state.h"

void features_note_valley(struct features *features, double depth);
/* Takes a descent that has ended. A `typical` one started from an exploration sample. */
void features_note_descent(struct descents *descents, const struct descent *descent, bool typical);
/* 1 for a new best optimum, less for other news, and 0 for none. */
double features_credit(struct descents *descents, const struct descent *descent);
/* From 0 if descents can visit all basins, to 1 if those are far too many. A landscape has about
 * (1 / smoothness)^dim. */
double features_many_basins(const struct descents *descents);
