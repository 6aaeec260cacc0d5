#include "master/search/methods/recipe.h"

#include "master/search/numerics/linalg.h"

static recipe_writer *const writers[METHOD_COUNT] = {
    [METHOD_HIERARCHICAL] = hierarchical_recipe,
    [METHOD_NICHING_CE] = niching_ce_recipe,
    [METHOD_TWO_PHASE_CE] = two_phase_ce_recipe,
    [METHOD_CLUSTER_CE] = cluster_ce_recipe,
    [METHOD_MIXTURE_CE] = mixture_ce_recipe,
    [METHOD_CE] = ce_recipe,
    [METHOD_DE] = de_recipe,
    [METHOD_DE_NRAND] = de_nrand_recipe,
    [METHOD_SAMPLE] = sample_recipe,
};

struct recipe recipe_for(const struct search_problem *problem) {
    const struct search_options *options = &problem->options;
    struct recipe recipe = {
        .explorer = &uniform_explorer,
        .exploration = {.population = option_or(options->population, 100),
                        .mutation = options->mutation,
                        .crossover = options->crossover},
        .start_samples = SIZE_MAX,
        .partition = {.label = cluster_by_vbem,
                      .share = options->elite,
                      .max_clusters = options->max_clusters,
                      .dirichlet_prior = options->dirichlet_prior},
        .policy = {.batch = options->batch,
                   .elite = options->elite,
                   .redraw = options->bounds == BOUNDS_REDRAW},
    };
    writers[options->method](&recipe, problem);
    if (recipe.policy.rule && !recipe.policy.batch)
        recipe.policy.batch = recipe.policy.rule->default_batch(problem->dim);
    return recipe;
}

size_t recipe_start_samples(const struct search_problem *problem, size_t default_samples) {
    return option_or(problem->options.start_samples,
                     (size_t)clamp((double)problem->budget / 3, 4, (double)default_samples));
}

size_t recipe_generation(const struct search_problem *problem) {
    return option_or(problem->options.population,
                     (size_t)fmin(200 + 20 * (double)problem->dim, MOST_POPULATION));
}
