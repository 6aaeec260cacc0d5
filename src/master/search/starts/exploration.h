/* Samples over the whole box. Each is the emptiest of a few random candidates. */
#pragma once

#include "master/search/basins/registry.h"

/* `index` counts the samples drawn before. `shun_share` of them keep away from the sinks. */
void exploration_draw(const struct atlas *atlas, uint64_t index, double shun_share,
                      struct candidate *sample);
/* A point that the sinks pull at little. */
void exploration_draw_remote(const struct atlas *atlas, struct candidate *sample);
