/* The cross-entropy method (section 3.3.1 of the report): one Gaussian, from a uniform start. */
#include "master/search/methods/recipe.h"

void ce_recipe(struct recipe *recipe, const struct search_problem *problem) {
    recipe->start_samples =
        recipe_start_samples(problem, cross_entropy_rule.default_batch(problem->dim));
    recipe->partition.max_clusters = 1;
    recipe->policy.rule =
        problem->options.fully_adaptive ? &adaptive_cross_entropy_rule : &cross_entropy_rule;
}
