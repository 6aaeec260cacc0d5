/* Algorithm 2 (section 4.2 of the report): the best uniform samples are clustered once, and each
 * cluster then runs the cross-entropy method with a cut of its own. */
#include "master/search/methods/recipe.h"

void cluster_ce_recipe(struct recipe *recipe, const struct search_problem *problem) {
    recipe->start_samples = recipe_start_samples(problem, recipe_generation(problem));
    recipe->policy.rule = &cross_entropy_rule;
}
