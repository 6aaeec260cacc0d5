/* The exploration stage: where samples come from before there are policies. */
#pragma once

#include "master/search/basins/peaks.h"
#include "master/search/starts/cluster/partition.h"

struct explore_plan {
    size_t population;
    double mutation, crossover;      /* differential evolution's F and CR */
    struct partition_plan partition; /* fits a mixture */
};

/* What each explorer works on. */
struct exploration {
    struct search_core *core;
    const struct explore_plan *plan;
    struct pool population;
    struct pool archive; /* good samples that left it; the best so far is in one of the two */
    bool settled;        /* the population has gathered, and more samples would add nothing */
    void *state;         /* the explorer's own */
};

/* Only `ask` and `tell` are needed by an explorer without state of its own. */
struct explorer {
    enum habit habit; /* one that converges has generations */
    void *(*create)(const struct exploration *exploration);
    void (*destroy)(void *state);
    /* Gets a candidate with STAGE_EXPLORE, which is right only for a draw over the whole cube, and
     * may set a tag below 2^62. It never has to wait. */
    void (*ask)(struct exploration *exploration, struct candidate *candidate);
    /* The tag may be NO_TAG, or one that an earlier exploration gave. */
    void (*tell)(struct exploration *exploration, const struct outcome *outcome);
    void (*transfer)(struct exploration *exploration, struct codec *codec);
};

extern const struct explorer uniform_explorer, halton_explorer, mixture_explorer, de_explorer,
    de_nrand_explorer, dade_explorer;

/* For explorers whose draws do not depend on results: keeps the best samples. */
void exploration_keep_best(struct exploration *exploration, const struct outcome *outcome);
