#include "master/search/starts/explore/explorer.h"

#include "common/base/memory.h"

void explorer_begin(struct exploration *exploration, struct search_core *core,
                    const struct explorer *explorer, size_t size,
                    const struct partition_plan *partition) {
    *exploration = (struct exploration){.core = core,
                                        .explorer = explorer,
                                        .partition = partition,
                                        .size = size,
                                        .population.dim = core->problem.dim,
                                        .archive.dim = core->problem.dim,
                                        .niche = NO_ROW,
                                        .state = memory_new(1, explorer->state_size)};
}

void explorer_end(struct exploration *exploration) {
    pool_free(&exploration->population);
    pool_free(&exploration->archive);
    mixture_free(&exploration->mixture);
    free(exploration->state);
    free(exploration->tables);
}

void explorer_restart(struct exploration *exploration) {
    explorer_end(exploration);
    explorer_begin(exploration, exploration->core, exploration->explorer, exploration->size,
                   exploration->partition);
}

struct pool explorer_samples(const struct exploration *exploration) {
    struct pool samples = {.dim = exploration->population.dim};
    pool_add_scored(&samples, &exploration->archive);
    pool_add_scored(&samples, &exploration->population);
    pool_keep_best(&samples, samples.count);
    return samples;
}

void explorer_transfer(struct exploration *exploration, struct codec *codec) {
    const struct history *history = &exploration->core->history;
    /* Its default follows the budget, which may have grown. */
    codec_index(codec, &exploration->size, MOST_POPULATION + 1);
    codec_require(codec, exploration->size >= LEAST_POPULATION);
    pool_transfer(&exploration->population, history, codec);
    pool_transfer(&exploration->archive, history, codec);
    mixture_transfer(&exploration->mixture, history, codec);
    codec_optional_index(codec, &exploration->niche, history->count);
    codec_flag(codec, &exploration->gathered);
    CODEC_VALUE(codec, exploration->drawn);
    codec_bytes(codec, exploration->state, exploration->explorer->state_size);
}

void explorer_keep_best(struct exploration *exploration, const struct outcome *outcome) {
    if (outcome->fresh)
        pool_add_row(&exploration->population, &exploration->core->history, outcome->row);
    if (exploration->population.count / 2 >= EXPLORER_KEPT)
        pool_keep_best(&exploration->population, EXPLORER_KEPT);
}

static void ask_uniform(struct exploration *exploration, struct candidate *candidate) {
    rng_uniforms(&exploration->core->rng, exploration->population.dim, candidate->point);
}

const struct explorer uniform_explorer = {.ask = ask_uniform, .tell = explorer_keep_best};
