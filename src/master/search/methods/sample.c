/* Space filling only. */
#include "master/search/methods/recipe.h"

void sample_recipe(struct recipe *recipe, const struct search_problem *problem) {
    (void)problem;
    recipe->explorer = &halton_explorer;
}
