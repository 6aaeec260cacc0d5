/* Algorithm 5 (section 4.5 of the report), with a choice of variant at each stage. */
#include "master/search/methods/recipe.h"

static clusterer *const clusterers[] = {
    [CLUSTERING_VBEM] = cluster_by_vbem,
    [CLUSTERING_CORDUNEANU_BISHOP] = cluster_by_corduneanu_bishop,
    [CLUSTERING_SPLITTING] = cluster_by_splitting,
    [CLUSTERING_NEAREST_BETTER] = cluster_by_nearest_better,
};

static const struct policy_rule *const rules[] = {
    [POLICY_RWR] = &rwr_rule,
    [POLICY_DIAGONAL_RWR] = &diagonal_rwr_rule,
    [POLICY_CE] = &cross_entropy_rule,
    [POLICY_CMA_ES] = &cma_es_rule,
};

void hierarchical_recipe(struct recipe *recipe, const struct search_problem *problem) {
    const struct search_options *options = &problem->options;
    bool niching = options->start == START_DE_NRAND;
    recipe->explorer = niching ? &de_nrand_explorer : &uniform_explorer;
    recipe->start_samples = recipe_start_samples(problem, 300 + 100 * problem->dim);
    /* The report's split: a first population and three iterations. */
    recipe->exploration.population =
        option_or(options->population, recipe->start_samples < 16 ? 4 : recipe->start_samples / 4);
    recipe->partition.label = clusterers[options->clustering];
    recipe->partition.weighted = options->importance_weights;
    /* Nearest-better clustering compares true distances. */
    recipe->partition.embedded =
        options->eigenmap && options->clustering != CLUSTERING_NEAREST_BETTER;
    recipe->partition.share = niching ? 1 : 0.5;
    recipe->policy.rule = rules[options->policy];
    recipe->surrogate = options->surrogate == SURROGATE_GP ? &gp_surrogate : &network_surrogate;
    recipe->rounds = true;
}
