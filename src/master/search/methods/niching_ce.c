/* Algorithm 4 (section 4.4 of the report): ten generations of DE/nrand/1 find the basins, weighted
 * VBEM tells them apart, and the cross-entropy method climbs each. */
#include "master/search/methods/recipe.h"

void niching_ce_recipe(struct recipe *recipe, const struct search_problem *problem) {
    recipe->explorer = &de_nrand_explorer;
    recipe->start_samples = recipe_start_samples(problem, 11 * recipe->exploration.population);
    recipe->partition.weighted = true;
    recipe->partition.share = 1;
    recipe->policy.rule = &cross_entropy_rule;
}
