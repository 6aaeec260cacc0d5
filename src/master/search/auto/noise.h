/* Notices and measures a simulator's noise, which the user need not declare. */
#pragma once

#include "master/search/auto/atlas.h"
#include "master/search/auto/batch.h"

/* Simulates one sample again. If the reward differs, it repeats the point to measure by how much.
 */
struct noise_check {
    struct batch batch;
    size_t row; /* NO_ROW until it starts */
};

/* Starts the check when it is due: once a descent meets roughness, or a while into the run. */
void noise_check_consider(struct noise_check *check, const struct atlas *atlas);
/* Call when the batch is answered. */
void noise_check_advance(struct noise_check *check, struct atlas *atlas);

void noise_plan_repeats(const struct search_core *core, const double *point, struct batch *batch);
/* Pools the repeats' variance, and gives the basin, if any, their mean and standard error. */
void noise_absorb_repeats(struct atlas *atlas, const struct batch *batch, struct basin *basin);
/* Whether the budget that is left is needed to repeat the running descents' points. */
bool noise_needs_the_rest(const struct atlas *atlas);
