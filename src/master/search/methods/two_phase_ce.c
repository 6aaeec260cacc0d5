/* Algorithm 3 (section 4.3 of the report): a few generations of an importance-weighted mixture,
 * cut at 15% below the best reward, and then Algorithm 2. */
#include "master/search/methods/recipe.h"

void two_phase_ce_recipe(struct recipe *recipe, const struct search_problem *problem) {
    recipe->partition.weighted = true;
    recipe->partition.share = 1;
    recipe->partition.cut = 0.15;
    recipe->explorer = &mixture_explorer;
    recipe->exploration.population = recipe_generation(problem);
    recipe->exploration.partition = recipe->partition;
    recipe->start_samples = recipe_start_samples(problem, 4 * recipe->exploration.population);
    recipe->policy.rule = &cross_entropy_rule;
}
