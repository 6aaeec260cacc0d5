/* What the starts share that come back to known basins, so that the list is finished and true. */
#pragma once

#include "master/search/starts/start.h"

struct revisits {
    struct seed_queue queue;
    uint64_t count; /* the start's own */
};

/* As in struct start. */
void revisits_transfer(void *state, const struct start_context *context, struct codec *codec);
void revisits_release(void *state);

/* The share of the budget that is spent, or of a smaller lattice. */
double revisits_progress(const struct search_core *core);
/* Whether finishing what is known now beats starting anew. */
bool revisits_are_late(const struct search_core *core);
double revisits_prior(const struct search_core *core, bool wanted);
