/* Algorithm 1 (section 4.2 of the report): the cross-entropy method with a mixture. All clusters
 * share one cut, so the best of them starves the others. A mixture can collapse on a slope, so
 * policies confirm what is left at the end. */
#include "master/search/methods/recipe.h"

void mixture_ce_recipe(struct recipe *recipe, const struct search_problem *problem) {
    recipe->explorer = &mixture_explorer;
    recipe->exploration.population = recipe_generation(problem);
    recipe->exploration.partition = recipe->partition;
    /* Under noise it never settles. */
    recipe->start_samples = (30 + 3 * problem->dim) * recipe->exploration.population;
    recipe->policy.rule = &cross_entropy_rule;
}
