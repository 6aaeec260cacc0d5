/* Basins to come back to: paused ones, and optima that may lie on a continuum. */
#pragma once

#include "master/search/descent/state.h"
#include "master/search/starts/seed_queue.h"

struct revisits {
    struct seed_queue paused, unchecked;
    uint64_t checks;
};

void revisits_free(struct revisits *revisits);
/* Queues what a descent that has ended leaves to do. */
void revisits_note(struct revisits *revisits, struct atlas *atlas, const struct descent *descent);
double revisits_urgency(const struct revisits *revisits, const struct atlas *atlas);
/* False if there is nothing to revisit. */
bool revisits_plan(struct revisits *revisits, struct atlas *atlas, struct descent_plan *plan);
void revisits_transfer(struct revisits *revisits, const struct atlas *atlas, struct codec *codec);
