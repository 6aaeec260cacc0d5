#include "master/search/starts/explore/evolution.h"

#include "common/base/linalg.h"
#include "master/search/core/domain.h"

bool evolution_next(struct explorer_run *run, struct candidate *candidate) {
    struct pool *population = &run->population;
    if (population->count >= run->size) {
        candidate->tag = run->drawn++ % population->count;
        return false;
    }
    rng_uniforms(&run->core->rng, population->dim, candidate->point);
    candidate->tag = population->count;
    pool_add(population, candidate->point, NO_INDIVIDUAL);
    return true;
}

static size_t draw_other(struct rng *rng, size_t count, size_t first, size_t second, size_t third) {
    for (;;) {
        size_t index = rng_below(rng, count);
        if (index != first && index != second && index != third)
            return index;
    }
}

void evolution_breed(struct explorer_run *run, bool niching, double mutation, double crossover,
                     struct candidate *candidate) {
    size_t target = candidate->tag & TARGET_MASK;
    const struct pool *population = &run->population;
    struct rng *rng = &run->core->rng;
    const double *parent = pool_point(population, target);
    size_t count = population->count, plus = draw_other(rng, count, target, target, target);
    size_t minus = draw_other(rng, count, target, plus, plus);
    double distance = INFINITY;
    const double *base =
        pool_point(population, niching ? pool_nearest(population, parent, target, &distance)
                                       : draw_other(rng, count, target, plus, minus));
    if (distance < EXPLORER_MEETING_DISTANCE && individual_scored(&population->individuals[target]))
        run->niche = population->individuals[target].row;
    size_t forced = rng_below(rng, population->dim);
    for (size_t i = 0; i < population->dim; i++) {
        double mutant = base[i] + mutation * (pool_point(population, plus)[i] -
                                              pool_point(population, minus)[i]);
        /* Half way to the bound that it crossed, which lets it reach an optimum there. */
        if (mutant < 0 || mutant > 1)
            mutant = (base[i] + clamp(mutant, 0, 1)) / 2;
        candidate->point[i] = i == forced || rng_uniform(rng) < crossover ? mutant : parent[i];
    }
    domain_repair(&run->core->problem, candidate->point);
    candidate->stage = STAGE_POPULATION;
}

size_t evolution_select(struct explorer_run *run, const struct outcome *outcome) {
    const struct history *history = &run->core->history;
    struct pool *population = &run->population;
    if (!row_succeeded(history, outcome->row))
        return NO_ROW;
    struct individual individual = individual_at(history, outcome->row);
    const double *point = history_point(history, outcome->row);
    size_t target = outcome->tag & TARGET_MASK;
    if (target >= population->count && population->count < run->size) {
        pool_add(population, point, individual);
        return population->count - 1;
    }
    if (target >= population->count)
        target = pool_nearest(population, point, NO_ROW, &(double){0});
    if (individual_better(&population->individuals[target], &individual))
        return NO_ROW;
    pool_set(population, target, point, individual);
    return target;
}

static bool has_gathered(const struct pool *population) {
    for (size_t i = 1; i < population->count; i++)
        if (vector_distance2(population->dim, population->points, pool_point(population, i)) >
            EXPLORER_MEETING_DISTANCE * EXPLORER_MEETING_DISTANCE)
            return false;
    return true;
}

static void ask_with(struct explorer_run *run, bool niching, struct candidate *candidate) {
    const struct search_options *options = &run->core->problem.options;
    if (evolution_next(run, candidate))
        return;
    evolution_breed(run, niching, options->mutation, options->crossover, candidate);
    if (candidate->tag == 0)
        run->gathered = has_gathered(&run->population);
}

static void ask_classic(struct explorer_run *run, struct candidate *candidate) {
    ask_with(run, false, candidate);
}

static void ask_niching(struct explorer_run *run, struct candidate *candidate) {
    ask_with(run, true, candidate);
}

static void tell(struct explorer_run *run, const struct outcome *outcome) {
    evolution_select(run, outcome);
}

const struct explorer de_explorer = {
    .has_generations = true, .gathers = true, .ask = ask_classic, .tell = tell};
const struct explorer de_nrand_explorer = {
    .has_generations = true, .ask = ask_niching, .tell = tell};
