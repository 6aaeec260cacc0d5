/* Samples over the whole box, and the seeds that they give. */
#pragma once

#include "master/search/starts/start.h"

void exploration_init(struct start_context *context);
void exploration_free(struct start_context *context);
void exploration_transfer(struct start_context *context, struct codec *codec);
