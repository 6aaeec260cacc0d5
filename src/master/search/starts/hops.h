/* Samples near a known optimum, where its neighbours may be. */
#pragma once

#include "master/search/basins/registry.h"

/* Notes that a hop to this row did not leave the basin. */
void hop_note_short(struct atlas *atlas, size_t basin, size_t row);
/* `reach` is the longest random hop. False if no hop is likely to find a new basin. */
bool hop_draw(const struct atlas *atlas, size_t basin, double reach, struct candidate *sample);
