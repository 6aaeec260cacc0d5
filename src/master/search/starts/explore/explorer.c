#include "master/search/starts/explore/explorer.h"

#include "common/base/memory.h"

void explorer_begin(struct explorer_run *run, struct search_core *core,
                    const struct explorer *explorer, size_t size,
                    const struct partition_plan *partition) {
    *run = (struct explorer_run){.core = core,
                                 .explorer = explorer,
                                 .partition = partition,
                                 .size = size,
                                 .population.dim = core->problem.dim,
                                 .archive.dim = core->problem.dim,
                                 .niche = NO_ROW,
                                 .state = memory_new(1, explorer->state_size)};
}

void explorer_end(struct explorer_run *run) {
    pool_free(&run->population);
    pool_free(&run->archive);
    mixture_free(&run->mixture);
    free(run->state);
    free(run->tables);
}

void explorer_restart(struct explorer_run *run) {
    explorer_end(run);
    explorer_begin(run, run->core, run->explorer, run->size, run->partition);
}

struct pool explorer_samples(const struct explorer_run *run) {
    struct pool samples = {.dim = run->population.dim};
    pool_add_scored(&samples, &run->archive);
    pool_add_scored(&samples, &run->population);
    pool_keep_best(&samples, samples.count);
    return samples;
}

void explorer_transfer(struct explorer_run *run, struct codec *codec) {
    const struct history *history = &run->core->history;
    /* Its default follows the budget, which may have grown. */
    codec_index(codec, &run->size, MOST_POPULATION + 1);
    codec_require(codec, run->size >= LEAST_POPULATION);
    pool_transfer(&run->population, history, codec);
    pool_transfer(&run->archive, history, codec);
    mixture_transfer(&run->mixture, history, codec);
    codec_optional_index(codec, &run->niche, history->count);
    codec_flag(codec, &run->gathered);
    CODEC_VALUE(codec, run->drawn);
    codec_bytes(codec, run->state, run->explorer->state_size);
}

void explorer_keep_best(struct explorer_run *run, const struct outcome *outcome) {
    if (outcome->fresh)
        pool_add_row(&run->population, &run->core->history, outcome->row);
    if (run->population.count / 2 >= EXPLORER_KEPT)
        pool_keep_best(&run->population, EXPLORER_KEPT);
}

static void ask_uniform(struct explorer_run *run, struct candidate *candidate) {
    rng_uniforms(&run->core->rng, run->population.dim, candidate->point);
}

const struct explorer uniform_explorer = {.ask = ask_uniform, .tell = explorer_keep_best};
