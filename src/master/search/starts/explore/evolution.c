#include "master/search/starts/explore/evolution.h"

#include "common/base/linalg.h"
#include "master/search/core/domain.h"

bool evolution_next(struct exploration *exploration, struct candidate *candidate) {
    struct pool *population = &exploration->population;
    if (population->count >= exploration->size) {
        candidate->tag = exploration->drawn++ % population->count;
        return false;
    }
    rng_uniforms(&exploration->core->rng, population->dim, candidate->point);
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

void evolution_breed(struct exploration *exploration, bool niching, double mutation,
                     double crossover, struct candidate *candidate) {
    size_t target = candidate->tag & TARGET_MASK;
    const struct pool *population = &exploration->population;
    struct rng *rng = &exploration->core->rng;
    const double *parent = pool_point(population, target);
    size_t count = population->count, plus = draw_other(rng, count, target, target, target);
    size_t minus = draw_other(rng, count, target, plus, plus);
    double distance = INFINITY;
    const double *base =
        pool_point(population, niching ? pool_nearest(population, parent, target, &distance)
                                       : draw_other(rng, count, target, plus, minus));
    if (distance < EXPLORER_MEETING_DISTANCE && individual_scored(&population->individuals[target]))
        exploration->niche = population->individuals[target].row;
    size_t forced = rng_below(rng, population->dim);
    for (size_t i = 0; i < population->dim; i++) {
        double mutant = base[i] + mutation * (pool_point(population, plus)[i] -
                                              pool_point(population, minus)[i]);
        /* Half way to the bound that it crossed, which lets it reach an optimum there. */
        if (mutant < 0 || mutant > 1)
            mutant = (base[i] + clamp(mutant, 0, 1)) / 2;
        candidate->point[i] = i == forced || rng_uniform(rng) < crossover ? mutant : parent[i];
    }
    domain_repair(&exploration->core->problem, candidate->point);
    candidate->stage = STAGE_POPULATION;
}

size_t evolution_select(struct exploration *exploration, const struct outcome *outcome) {
    const struct history *history = &exploration->core->history;
    struct pool *population = &exploration->population;
    if (!row_succeeded(history, outcome->row))
        return NO_ROW;
    struct individual individual = individual_at(history, outcome->row);
    const double *point = history_point(history, outcome->row);
    size_t target = outcome->tag & TARGET_MASK;
    if (target >= population->count && population->count < exploration->size) {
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

static void ask_with(struct exploration *exploration, bool niching, struct candidate *candidate) {
    const struct search_options *options = &exploration->core->problem.options;
    if (evolution_next(exploration, candidate))
        return;
    evolution_breed(exploration, niching, options->mutation, options->crossover, candidate);
    if (candidate->tag == 0)
        exploration->gathered = has_gathered(&exploration->population);
}

static void ask_classic(struct exploration *exploration, struct candidate *candidate) {
    ask_with(exploration, false, candidate);
}

static void ask_niching(struct exploration *exploration, struct candidate *candidate) {
    ask_with(exploration, true, candidate);
}

static void tell(struct exploration *exploration, const struct outcome *outcome) {
    evolution_select(exploration, outcome);
}

const struct explorer de_explorer = {
    .has_generations = true, .gathers = true, .ask = ask_classic, .tell = tell};
const struct explorer de_nrand_explorer = {
    .has_generations = true, .ask = ask_niching, .tell = tell};
