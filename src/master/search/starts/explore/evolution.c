#include "master/search/starts/explore/evolution.h"

#include "common/base/memory.h"
#include "master/search/numerics/linalg.h"

/* A population that lies this close together in the unit cube can go nowhere new. */
static const double gathered_distance = 1e-4;

static bool has_gathered(const struct exploration *exploration) {
    const struct pool *population = &exploration->population;
    double tolerance = core_reward_scale(exploration->core).tolerance;
    for (size_t i = 0; i < population->count; i++)
        if (!(fabs(population->members[i].reward - population->members[0].reward) <
              tolerance / 10) ||
            vector_distance2(population->dim, population->points, pool_point(population, i)) >
                gathered_distance * gathered_distance)
            return false;
    return true;
}

bool evolution_next(struct exploration *exploration, size_t *turn, struct candidate *candidate) {
    struct pool *population = &exploration->population;
    if (population->count >= exploration->plan->population) {
        candidate->tag = (*turn)++ % population->count;
        return false;
    }
    rng_uniforms(&exploration->core->rng, population->dim, candidate->point);
    candidate->tag = population->count;
    pool_add(population, candidate->point, NO_MEMBER);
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
    size_t target = (uint32_t)candidate->tag;
    const struct pool *population = &exploration->population;
    struct rng *rng = &exploration->core->rng;
    const double *parent = pool_point(population, target);
    size_t count = population->count, plus = draw_other(rng, count, target, target, target);
    size_t minus = draw_other(rng, count, target, plus, plus);
    double distance;
    const double *base =
        pool_point(population, niching ? pool_nearest(population, parent, target, &distance)
                                       : draw_other(rng, count, target, plus, minus));
    size_t forced = rng_below(rng, population->dim);
    for (size_t i = 0; i < population->dim; i++) {
        double mutant = base[i] + mutation * (pool_point(population, plus)[i] -
                                              pool_point(population, minus)[i]);
        /* Half way to the bound that it crossed, which lets it reach an optimum there. */
        if (mutant < 0 || mutant > 1)
            mutant = (base[i] + clamp(mutant, 0, 1)) / 2;
        candidate->point[i] = i == forced || rng_uniform(rng) < crossover ? mutant : parent[i];
    }
    candidate->stage = STAGE_POLICY;
}

size_t evolution_select(struct exploration *exploration, const struct outcome *outcome) {
    struct pool *population = &exploration->population;
    struct member member = member_of(outcome, 0);
    size_t target = (uint32_t)outcome->tag;
    if (!isfinite(member.violation))
        return NO_ROW;
    if (target >= population->count && population->count < exploration->plan->population) {
        pool_add(population, outcome->point, member);
        return population->count - 1;
    }
    double distance;
    if (target >= population->count)
        target = pool_nearest(population, outcome->point, NO_ROW, &distance);
    if (member_better(&population->members[target], &member))
        return NO_ROW;
    pool_set(population, target, outcome->point, member);
    return target;
}

static void *create(const struct exploration *exploration) {
    (void)exploration;
    return NEW(size_t, 1);
}

static void ask_with(struct exploration *exploration, bool niching, struct candidate *candidate) {
    const struct explore_plan *plan = exploration->plan;
    if (evolution_next(exploration, exploration->state, candidate))
        return;
    evolution_breed(exploration, niching, plan->mutation, plan->crossover, candidate);
    if (candidate->tag == 0)
        exploration->settled = has_gathered(exploration);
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

static void transfer(struct exploration *exploration, struct codec *codec) {
    codec_bytes(codec, exploration->state, sizeof(size_t));
}

const struct explorer de_explorer = {HABIT_GATHERS, create, free, ask_classic, tell, transfer};
const struct explorer de_nrand_explorer = {HABIT_NICHES, create, free, ask_niching, tell, transfer};
