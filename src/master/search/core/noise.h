/* Notices and measures a simulator's noise, which the user need not declare. */
#pragma once

#include "master/search/basins/registry.h"
#include "master/search/core/batch.h"

/* Simulates one sample again, and if the reward differs, measures by how much. Near the end of a
 * noisy run it simulates the finalists afresh, as the means that made them finalists were lucky. */
struct noise_check {
    struct batch batch;
    size_t row;      /* of the first sample; NO_ROW until it starts */
    size_t finalist; /* the basin whose repeats are in the batch, or NO_BASIN */
    size_t *finalists, n_finalists, finalists_capacity; /* those still to come */
    size_t final_budget; /* the budget whose finalists have been chosen */
};

void noise_check_init(struct noise_check *check, size_t dim);
void noise_check_free(struct noise_check *check);
/* Fills the batch, if it is idle and something is due. */
void noise_check_consider(struct noise_check *check, const struct atlas *atlas);
/* Call when the batch is answered. */
void noise_check_advance(struct noise_check *check, struct atlas *atlas);
void noise_check_transfer(struct noise_check *check, const struct atlas *atlas,
                          struct codec *codec);

void noise_plan_repeats(const struct search_core *core, const double *point, struct batch *batch);
/* Pools the repeats' variance, and gives the basin their mean and standard error. Returns a row
 * that stands for them, or the basin's own if they failed. */
size_t noise_absorb_repeats(struct atlas *atlas, const struct batch *batch, struct basin *basin);
/* Whether the rest of the budget is needed for repeats, so that descents must stop. */
bool noise_needs_the_rest(const struct atlas *atlas);
