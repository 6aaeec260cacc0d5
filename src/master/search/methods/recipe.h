/* A method is a recipe: a choice of stages for the one loop in pipeline.c. */
#pragma once

#include "master/search/local/policy/policy.h"
#include "master/search/methods/surrogate/surrogate.h"
#include "master/search/starts/explore/explorer.h"

struct recipe {
    const struct explorer *explorer;
    struct explore_plan exploration;
    size_t start_samples; /* results before clustering, unless the explorer settles first */
    struct partition_plan partition;
    struct policy_plan policy;         /* without a rule, the method ends when the explorer does */
    const struct surrogate *surrogate; /* for the UCB choice; without one, policies take turns */
    bool rounds;                       /* starts over until the budget is spent, and never waits */
};

/* Gets a recipe that holds the options' plain numbers, VBEM and uniform draws without end.
 * A batch that it leaves at 0 is the rule's default. */
typedef void recipe_writer(struct recipe *recipe, const struct search_problem *problem);

recipe_writer hierarchical_recipe, niching_ce_recipe, two_phase_ce_recipe, cluster_ce_recipe,
    mixture_ce_recipe, ce_recipe, de_recipe, de_nrand_recipe, sample_recipe;

struct recipe recipe_for(const struct search_problem *problem);

/* A count of 0 in the options asks for the default. */
static inline size_t option_or(size_t option, size_t default_count) {
    return option ? option : default_count;
}

/* `start_samples` if set, else the default, but no more than a third of the budget. */
size_t recipe_start_samples(const struct search_problem *problem, size_t default_samples);
/* A generation of Algorithms 1 to 3. */
size_t recipe_generation(const struct search_problem *problem);
