/* Differential evolution (section 3.3.2 of the report): DE/rand/1/bin, and its niching forms. */
#include "master/search/methods/recipe.h"

void de_recipe(struct recipe *recipe, const struct search_problem *problem) {
    (void)problem;
    recipe->explorer = &de_explorer;
}

void de_nrand_recipe(struct recipe *recipe, const struct search_problem *problem) {
    recipe->explorer = problem->options.dynamic_archive ? &dade_explorer : &de_nrand_explorer;
}
