/* The config's [search] table. The config reader and the searches share this one description. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { DEFAULT_EVALUATIONS_PER_PARAMETER = 1000 };

enum search_method {
    METHOD_AUTO,
    METHOD_HIERARCHICAL,
    METHOD_NICHING_CE,
    METHOD_TWO_PHASE_CE,
    METHOD_CLUSTER_CE,
    METHOD_MIXTURE_CE,
    METHOD_CE,
    METHOD_DE,
    METHOD_DE_NRAND,
    METHOD_SAMPLE,
    METHOD_COUNT,
};

enum { START_UNIFORM, START_DE_NRAND };
enum {
    CLUSTERING_VBEM,
    CLUSTERING_CORDUNEANU_BISHOP,
    CLUSTERING_SPLITTING,
    CLUSTERING_NEAREST_BETTER,
};
enum { POLICY_RWR, POLICY_DIAGONAL_RWR, POLICY_CE, POLICY_CMA_ES };
enum { SURROGATE_GP, SURROGATE_NETWORK };
enum { BOUNDS_ZERO_REWARD, BOUNDS_REDRAW };
enum { LEAST_POPULATION = 4, MOST_POPULATION = 100000 };

struct search_options {
    int method;        /* enum search_method */
    double within;     /* NaN: automatic */
    double tolerance;  /* 0: what matters at each optimum */
    double separation; /* least distance between listed optima in the unit cube; 0: automatic */
    unsigned ablation; /* components of `auto` to switch off; only benchmarks set it */

    /* The other methods' options; docs/report-methods.md explains them. A count of 0 asks for a
     * default that suits the problem. */
    int start, clustering, policy, surrogate, bounds;
    size_t start_samples, population, max_clusters, batch, updates;
    double mutation, crossover, dirichlet_prior, elite, optimism;
    bool importance_weights, eigenmap, fully_adaptive, dynamic_archive;
};

/* What others may need to know of a method. */
struct search_traits {
    bool ignores_results; /* its points are the same, whatever is open and whatever they give */
    bool ends_by_itself; /* else only the budget ends it, and it keeps any number of workers busy */
    bool estimates;      /* its descents show the chance of a further find, so it can settle */
    bool follows;        /* it can follow an optimum from one context to the next */
};

enum option_kind {
    OPTION_REAL,   /* a double in [min, max] */
    OPTION_COUNT,  /* a size_t in [min, max] */
    OPTION_FLAG,   /* a bool */
    OPTION_CHOICE, /* an int: the index into `choices` */
};

struct option_spec {
    const char *name;
    enum option_kind kind;
    size_t offset; /* in struct search_options */
    double min, max;
    const char *const *choices; /* ends with NULL */
    unsigned methods;           /* bit m is set if method m reads the option; 0 for all */
};

/* Ends with a NULL name. */
extern const struct option_spec search_option_specs[];
/* Ends with NULL. */
extern const char *const search_method_names[];

struct search_options search_options_default(void);
struct search_traits search_traits(const struct search_options *options);
/* A flag is 0 or 1, and a choice its index. */
double search_option_value(const struct search_options *options, const struct option_spec *spec);
/* The value must be one that the spec allows. */
void search_option_set(struct search_options *options, const struct option_spec *spec,
                       double value);
