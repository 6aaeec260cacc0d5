/* Samples over the whole box, and the seeds that they give. */
#pragma once

#include "master/search/starts/start.h"

void exploration_init(struct start_context *context);
void exploration_free(struct start_context *context);
void exploration_transfer(struct start_context *context, struct codec *codec);
/* The emptiest of a few random points. */
void exploration_draw(struct start_context *context, struct candidate *sample);
/* Takes a result that the search did not ask for. */
void exploration_take_foreign(struct start_context *context, size_t row);
