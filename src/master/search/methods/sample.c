#include "common/base/memory.h"
#include "master/search/explore/halton.h"
#include "master/search/methods/methods.h"
#include "master/search/population/peaks.h"

struct sample {
    struct search_core *core;
    struct halton halton;
    uint32_t next;
    struct pool best;
};

static void *create(struct search_core *core) {
    struct sample *sample = NEW(struct sample, 1);
    *sample = (struct sample){.core = core, .best.dim = core->problem.dim};
    halton_init(&sample->halton, core->problem.dim,
                rng_make(~core->problem.seed, core->problem.stream));
    return sample;
}

static void destroy(void *state) {
    struct sample *sample = state;
    halton_free(&sample->halton);
    pool_free(&sample->best);
    free(sample);
}

static enum ask_status ask(void *state, struct candidate *candidate) {
    struct sample *sample = state;
    halton_point(&sample->halton, sample->next++, candidate->point);
    *candidate = (struct candidate){candidate->point, STAGE_EXPLORE, NO_CLUSTER, 0};
    return ASK_POINT;
}

static void tell(void *state, const struct outcome *outcome) {
    struct sample *sample = state;
    if (outcome->fresh)
        pool_add(&sample->best, outcome->point, member_of(outcome, 0));
    if (sample->best.count >= 2 * PEAKS_MAX_MEMBERS)
        pool_keep_best(&sample->best, PEAKS_MAX_MEMBERS);
}

static size_t optima(const void *state, struct optimum **list) {
    const struct sample *sample = state;
    return peaks_find(&sample->best, -1, list);
}

static void transfer(void *state, struct codec *codec) {
    struct sample *sample = state;
    CODEC_VALUE(codec, sample->next);
    pool_transfer(&sample->best, codec, &sample->core->history);
}

const struct method sample_method = {1, create, destroy, ask, tell, optima, NULL, NULL, transfer};
