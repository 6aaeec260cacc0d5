/* Samples near a known optimum, where its neighbours may be. */
#pragma once

#include "master/search/auto/atlas.h"

/* `reach` is the longest random hop. */
void hop_draw(const struct atlas *atlas, size_t basin, double reach, struct candidate *sample);
