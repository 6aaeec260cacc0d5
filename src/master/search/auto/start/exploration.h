/* Samples over the whole box. Each is the emptiest of a few random candidates. */
#pragma once

#include "master/search/auto/atlas.h"

/* `index` counts the samples drawn before. */
void exploration_draw(const struct atlas *atlas, uint64_t index, struct candidate *sample);
/* A point that the sinks pull at little. */
void exploration_draw_remote(const struct atlas *atlas, struct candidate *sample);
