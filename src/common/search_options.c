#include "common/search_options.h"

#include <math.h>

#define FIELD(field) .name = #field, .offset = offsetof(struct search_options, field)

const char *const search_method_names[] = {
    "auto", "hierarchical", "niching-ce", "two-phase-ce", "cluster-ce", "mixture-ce",
    "ce",   "de",           "de-nrand",   "sample",       NULL,
};

static const char *const starts[] = {"uniform", "de-nrand", NULL};
static const char *const clusterings[] = {"vbem", "corduneanu-bishop", "splitting",
                                          "nearest-better", NULL};
static const char *const policies[] = {"rwr", "diagonal-rwr", "ce", "cma-es", NULL};
static const char *const surrogates[] = {"gp", "network", NULL};
static const char *const bound_rules[] = {"zero-reward", "redraw", NULL};

/* Sets of methods. */
enum {
    AUTO = 1 << METHOD_AUTO,
    SAMPLE = 1 << METHOD_SAMPLE,
    HIERARCHICAL = 1 << METHOD_HIERARCHICAL,
    MIXTURE_CE = 1 << METHOD_MIXTURE_CE,
    EVOLVING = HIERARCHICAL | 1 << METHOD_NICHING_CE | 1 << METHOD_DE | 1 << METHOD_DE_NRAND,
    CLUSTERING = HIERARCHICAL | 1 << METHOD_NICHING_CE | 1 << METHOD_TWO_PHASE_CE |
                 1 << METHOD_CLUSTER_CE | MIXTURE_CE,
    CLIMBING = CLUSTERING | 1 << METHOD_CE,
};

const struct option_spec search_option_specs[] = {
    {FIELD(method), .kind = OPTION_CHOICE, .choices = search_method_names},
    {FIELD(within), .kind = OPTION_REAL, .max = INFINITY},
    {FIELD(tolerance), .kind = OPTION_REAL, .max = 1e300},
    {FIELD(separation), .kind = OPTION_REAL, .max = 1e3},
    {FIELD(start), .kind = OPTION_CHOICE, .choices = starts, .methods = HIERARCHICAL},
    {FIELD(start_samples), .kind = OPTION_COUNT, .min = 1, .max = 4 * MOST_POPULATION,
     .methods = CLIMBING & ~MIXTURE_CE},
    {FIELD(population), .kind = OPTION_COUNT, .min = LEAST_POPULATION, .max = MOST_POPULATION,
     .methods = EVOLVING | MIXTURE_CE | 1 << METHOD_TWO_PHASE_CE},
    {FIELD(mutation), .kind = OPTION_REAL, .min = 0.01, .max = 2, .methods = EVOLVING},
    {FIELD(crossover), .kind = OPTION_REAL, .max = 1, .methods = EVOLVING},
    {FIELD(dynamic_archive), .kind = OPTION_FLAG, .methods = 1 << METHOD_DE_NRAND},
    {FIELD(clustering), .kind = OPTION_CHOICE, .choices = clusterings, .methods = HIERARCHICAL},
    {FIELD(importance_weights), .kind = OPTION_FLAG, .methods = HIERARCHICAL},
    {FIELD(eigenmap), .kind = OPTION_FLAG, .methods = HIERARCHICAL},
    {FIELD(max_clusters), .kind = OPTION_COUNT, .min = 1, .max = 200, .methods = CLUSTERING},
    {FIELD(dirichlet_prior), .kind = OPTION_REAL, .min = 1e-6, .max = 1e6, .methods = CLUSTERING},
    {FIELD(policy), .kind = OPTION_CHOICE, .choices = policies, .methods = HIERARCHICAL},
    {FIELD(batch), .kind = OPTION_COUNT, .min = LEAST_POPULATION, .max = MOST_POPULATION,
     .methods = CLIMBING},
    {FIELD(elite), .kind = OPTION_REAL, .min = 0.001, .max = 0.5, .methods = CLIMBING},
    {FIELD(fully_adaptive), .kind = OPTION_FLAG, .methods = 1 << METHOD_CE},
    {FIELD(bounds), .kind = OPTION_CHOICE, .choices = bound_rules, .methods = CLIMBING},
    {FIELD(updates), .kind = OPTION_COUNT, .min = 1, .max = 1e9, .methods = HIERARCHICAL},
    {FIELD(surrogate), .kind = OPTION_CHOICE, .choices = surrogates, .methods = HIERARCHICAL},
    {FIELD(optimism), .kind = OPTION_REAL, .max = 1e6, .methods = HIERARCHICAL},
    {0},
};

struct search_traits search_traits(const struct search_options *options) {
    int method = 1 << options->method;
    return (struct search_traits){.ignores_results = method & SAMPLE,
                                  .ends_by_itself = method & ~(AUTO | HIERARCHICAL | SAMPLE),
                                  .estimates = method & AUTO,
                                  .follows = method & AUTO};
}

struct search_options search_options_default(void) {
    return (struct search_options){.method = METHOD_AUTO,
                                   .within = NAN,
                                   .max_clusters = 10,
                                   .mutation = 0.5,
                                   .crossover = 0.9,
                                   .dirichlet_prior = 1,
                                   .elite = 0.15,
                                   .optimism = 2,
                                   .importance_weights = true,
                                   .eigenmap = true};
}

double search_option_value(const struct search_options *options, const struct option_spec *spec) {
    const void *field = (const char *)options + spec->offset;
    switch (spec->kind) {
    case OPTION_COUNT:
        return (double)*(const size_t *)field;
    case OPTION_FLAG:
        return *(const bool *)field;
    case OPTION_CHOICE:
        return *(const int *)field;
    default:
        return *(const double *)field;
    }
}

void search_option_set(struct search_options *options, const struct option_spec *spec,
                       double value) {
    void *field = (char *)options + spec->offset;
    if (spec->kind == OPTION_COUNT)
        *(size_t *)field = (size_t)value;
    else if (spec->kind == OPTION_FLAG)
        *(bool *)field = value != 0;
    else if (spec->kind == OPTION_CHOICE)
        *(int *)field = (int)value;
    else
        *(double *)field = value;
}
