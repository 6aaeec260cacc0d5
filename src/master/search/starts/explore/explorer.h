/* The exploration stage of the report's methods: where samples come from before there are
 * policies. */
#pragma once

#include "master/search/core/candidate.h"
#include "master/search/starts/cluster/partition.h"

/* Individuals this close in the unit cube have met. More ends an exploration sooner, and leaves
 * more of the way to a descent. */
#define EXPLORER_MEETING_DISTANCE 1e-3

/* How many of its best samples an exploration keeps at least. */
enum { EXPLORER_KEPT = 1000 };

struct explorer_run {
    struct search_core *core;
    const struct explorer *explorer;
    const struct partition_plan *partition;
    size_t size; /* of a generation */
    struct pool population;
    struct pool archive;    /* good samples that left it; the best so far is in one of the two */
    struct mixture mixture; /* that it draws from, if any */
    size_t niche;           /* a row where individuals have just met, or NO_ROW */
    bool gathered;          /* they have all met, and more samples would add nothing */
    uint64_t drawn;
    void *state;  /* the explorer's own: plain data, which starts as zeros */
    void *tables; /* one allocation of its own that follows from the seed, and is not saved */
};

struct explorer {
    bool has_generations;
    bool gathers; /* on one optimum or a few */
    size_t state_size;
    /* Gets a candidate with STAGE_EXPLORE, which is right only for a draw over the whole cube, and
     * may set a tag below 2^32. It never has to wait. */
    void (*ask)(struct explorer_run *run, struct candidate *candidate);
    /* The tag may be NO_TAG, or one from before a restart. */
    void (*tell)(struct explorer_run *run, const struct outcome *outcome);
};

extern const struct explorer uniform_explorer, halton_explorer, mixture_explorer, de_explorer,
    de_nrand_explorer, dade_explorer;

void explorer_begin(struct explorer_run *run, struct search_core *core,
                    const struct explorer *explorer, size_t size,
                    const struct partition_plan *partition);
void explorer_end(struct explorer_run *run);
/* Forgets all samples. */
void explorer_restart(struct explorer_run *run);
/* Those of the population and the archive that have a reward, best first. The caller frees them. */
struct pool explorer_samples(const struct explorer_run *run);
void explorer_transfer(struct explorer_run *run, struct codec *codec);
/* The `tell` of explorers whose draws do not depend on results. */
void explorer_keep_best(struct explorer_run *run, const struct outcome *outcome);
