/* Independent uniform draws, as the report starts from. */
#include "master/search/basins/peaks.h"
#include "master/search/starts/explore/explorer.h"

static void ask(struct exploration *exploration, struct candidate *candidate) {
    rng_uniforms(&exploration->core->rng, exploration->population.dim, candidate->point);
}

void exploration_keep_best(struct exploration *exploration, const struct outcome *outcome) {
    struct member member = member_of(outcome, 0);
    if (outcome->fresh && member_scored(&member))
        pool_add(&exploration->population, outcome->point, member);
    if (exploration->population.count / 2 >= PEAKS_MAX_MEMBERS)
        pool_keep_best(&exploration->population, PEAKS_MAX_MEMBERS);
}

const struct explorer uniform_explorer = {.ask = ask, .tell = exploration_keep_best};
