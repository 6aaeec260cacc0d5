#include "master/search/methods/method.h"

#include "common/base/memory.h"
#include "master/search/methods/ucb_allocation.h"

#define ADDRESS_OF(name) &(name),
static const struct start *const auto_starts[] = {AUTO_STARTS(ADDRESS_OF) NULL};
static const struct start *const cluster_starts[] = {
    &round_start, &resume_start, &check_start, &best_sample_start, &finalist_start, NULL};
/* A population keeps finding better samples, and goes on from them by itself. */
static const struct start *const population_starts[] = {&round_start, &resume_start, &check_start,
                                                        &finalist_start, NULL};
_Static_assert(LENGTH(auto_starts) <= MOST_STARTS, "no room for these starts and a map's tracks");

/* Sizes are {a, b} for a + b * parameters. Sections and algorithms are the report's. */
static const struct method methods[METHOD_COUNT] = {
    [METHOD_AUTO] = {.starts = auto_starts},

    /* Algorithm 5 (section 4.5). choose_stages fills in the rest. */
    [METHOD_HIERARCHICAL] = {.starts = cluster_starts,
                             .round = {&uniform_explorer, .samples = {300, 100},
                                       .partition.share = 0.5},
                             .by_surrogate = true},

    /* Algorithm 4 (section 4.4): DE/nrand/1 finds the basins, and weighted VBEM parts them. */
    [METHOD_NICHING_CE] = {.starts = cluster_starts,
                           .round = {&de_nrand_explorer, .population = {100, 0},
                                     .generations = {11, 0},
                                     .partition = {.weighted = true, .share = 1}},
                           .policy = POLICY_CE},

    /* Algorithm 3 (section 4.3): a weighted mixture cut at 15% below the best, then Algorithm 2. */
    [METHOD_TWO_PHASE_CE] = {.starts = cluster_starts,
                             .round = {&mixture_explorer, .population = {200, 20},
                                       .generations = {4, 0},
                                       .partition = {.weighted = true, .share = 1, .cut = 0.15}},
                             .policy = POLICY_CE},

    /* Algorithm 2 (section 4.2): each cluster of the best uniform samples has a cut of its own. */
    [METHOD_CLUSTER_CE] = {.starts = cluster_starts,
                           .round = {&uniform_explorer, .samples = {200, 20}},
                           .policy = POLICY_CE},

    /* Algorithm 1 (section 4.2): all clusters share one cut, so the best starves the others. Under
     * noise the mixture never gathers, so its generations are limited. */
    [METHOD_MIXTURE_CE] = {.starts = cluster_starts,
                           .round = {&mixture_explorer, .population = {200, 20},
                                     .generations = {30, 3}, .until_gathered = true},
                           .policy = POLICY_CE},

    /* The cross-entropy method (section 3.3.1). */
    [METHOD_CE] = {.starts = cluster_starts,
                   .round = {&uniform_explorer, .samples = {40, 5}, .partition.max_clusters = 1},
                   .policy = POLICY_CE},

    /* Differential evolution (section 3.3.2): DE/rand/1/bin, and its niching form. */
    [METHOD_DE] = {.starts = population_starts,
                   .round = {&de_explorer, .population = {100, 0}, .until_gathered = true,
                             .partition.max_clusters = 1}},
    [METHOD_DE_NRAND] = {.starts = population_starts,
                         .round = {&de_nrand_explorer, .population = {100, 0},
                                   .until_gathered = true, .finishes_niches = true,
                                   .partition.max_clusters = 1}},

    [METHOD_SAMPLE] = {.starts = (const struct start *const[]){&round_start, NULL},
                       .round = {&halton_explorer, .until_gathered = true}},
};

static clusterer *const clusterers[] = {
    [CLUSTERING_VBEM] = cluster_by_vbem,
    [CLUSTERING_CORDUNEANU_BISHOP] = cluster_by_corduneanu_bishop,
    [CLUSTERING_SPLITTING] = cluster_by_splitting,
    [CLUSTERING_NEAREST_BETTER] = cluster_by_nearest_better,
};

static void choose_stages(struct method *method, const struct search_options *options) {
    struct partition_plan *partition = &method->round.partition;
    if (options->start == START_DE_NRAND) {
        method->round.explorer = &de_nrand_explorer;
        partition->share = 1;
    }
    partition->label = clusterers[options->clustering];
    partition->weighted = options->importance_weights;
    /* Nearest-better clustering compares true distances. */
    partition->embedded = options->eigenmap && options->clustering != CLUSTERING_NEAREST_BETTER;
    method->policy = options->policy;
}

struct method method_for(const struct search_options *options) {
    struct method method = methods[options->method];
    struct partition_plan *partition = &method.round.partition;
    partition->label = cluster_by_vbem;
    partition->dirichlet_prior = options->dirichlet_prior;
    if (partition->share == 0)
        partition->share = options->elite;
    if (partition->max_clusters == 0)
        partition->max_clusters = options->max_clusters;
    if (options->method == METHOD_HIERARCHICAL)
        choose_stages(&method, options);
    if (options->method == METHOD_DE_NRAND && options->dynamic_archive)
        method.round.explorer = &dade_explorer;
    return method;
}
