/* The config's [search] table. The config reader and the searches share this one description. */
#pragma once

#include <stddef.h>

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

struct search_options {
    int method; /* enum search_method */
    double within;
    double tolerance;  /* 0: relative to the objective's range */
    double separation; /* least distance between listed optima in the unit cube; 0: automatic */
    unsigned ablation; /* devices of `auto` to switch off; only benchmarks set it */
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
