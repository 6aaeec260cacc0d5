/* dADE/nrand/1 (Epitropakis, Li and Burke 2013): DE/nrand/1 with JADE's self-adapting F and CR,
 * and an archive of the best optima. An individual that reaches one that is already there starts
 * again, so a small population can find any number of them. */
#include "common/base/linalg.h"
#include "master/search/starts/explore/evolution.h"

/* A trial's tag carries its F and CR, in this many levels each. F is 0 for a fresh draw. */
enum { LEVELS = 127, MUTATION_SHIFT = TARGET_BITS, CROSSOVER_SHIFT = TARGET_BITS + 7 };
/* JADE's c, and the scale of the Cauchy and normal draws of F and CR (Zhang and Sanderson 2009). */
static const double adaptation_rate = 0.1, control_spread = 0.1;
/* Without `tolerance`, an individual within this share of the span ties with the best. More
 * archives sooner, and poorer points. */
static const double tie_share = 1e-7;

struct dade {
    double mutation, crossover; /* the centres that each trial's are drawn around */
    double successes, crossover_sum, mutation_sum, mutation_squares;
    double radius; /* the least mean distance to the nearest neighbour so far */
};

/* F moves to the Lehmer mean of its successes, sum F^2 / sum F, and CR to their plain mean. */
static void end_generation(struct dade *dade, const struct pool *population) {
    if (dade->successes > 0) {
        dade->mutation +=
            adaptation_rate * (dade->mutation_squares / dade->mutation_sum - dade->mutation);
        dade->crossover +=
            adaptation_rate * (dade->crossover_sum / dade->successes - dade->crossover);
    }
    dade->successes = dade->crossover_sum = dade->mutation_sum = dade->mutation_squares = 0;
    double sum = 0, distance;
    for (size_t i = 0; i < population->count; i++) {
        pool_nearest(population, pool_point(population, i), i, &distance);
        sum += distance;
    }
    dade->radius = fmin(dade->radius, sum / (double)population->count);
}

static void ask(struct explorer_run *run, struct candidate *candidate) {
    struct dade *dade = run->state;
    struct rng *rng = &run->core->rng;
    const struct search_options *options = &run->core->problem.options;
    if (!run->drawn)
        *dade = (struct dade){options->mutation, options->crossover, .radius = INFINITY};
    if (evolution_next(run, candidate))
        return;
    if (candidate->tag == 0)
        end_generation(dade, &run->population);
    double mutation = 0, normal;
    while (mutation <= 0)
        mutation = clamp(dade->mutation, 0, 1) + control_spread * tan(M_PI * rng_uniform(rng));
    rng_normals(rng, 1, &normal);
    double mutation_level = ceil(LEVELS * fmin(mutation, 1));
    double crossover_level = round(LEVELS * clamp(dade->crossover + control_spread * normal, 0, 1));
    evolution_breed(run, true, mutation_level / LEVELS, crossover_level / LEVELS, candidate);
    candidate->tag |= (uint64_t)mutation_level << MUTATION_SHIFT | (uint64_t)crossover_level
                                                                       << CROSSOVER_SHIFT;
}

static void note_success(struct dade *dade, uint64_t tag) {
    double mutation = (double)(tag >> MUTATION_SHIFT & LEVELS) / LEVELS;
    if (tag == NO_TAG || mutation == 0)
        return;
    dade->successes++;
    dade->crossover_sum += (double)(tag >> CROSSOVER_SHIFT & LEVELS) / LEVELS;
    dade->mutation_sum += mutation;
    dade->mutation_squares += mutation * mutation;
}

/* Archives an individual that ties with the best. Returns whether its optimum was there. */
static bool archive_individual(struct explorer_run *run, size_t index) {
    const struct dade *dade = run->state;
    struct pool *archive = &run->archive;
    const double *point = pool_point(&run->population, index);
    struct individual individual = run->population.individuals[index];
    const struct history *history = &run->core->history;
    double tolerance = run->core->problem.options.tolerance, distance;
    if (tolerance == 0)
        tolerance = tie_share * core_reward_scale(run->core).span;
    if (individual.violation > 0 || individual.reward < history->rewards[history->best] - tolerance)
        return false;
    size_t nearest = pool_nearest(archive, point, NO_ROW, &distance);
    if (distance >= dade->radius) {
        pool_add(archive, point, individual);
        if (archive->count > 2 * EXPLORER_KEPT)
            pool_keep_best(archive, EXPLORER_KEPT);
        return false;
    }
    if (fabs(individual.reward - archive->individuals[nearest].reward) <= tolerance)
        run->niche = individual.row;
    if (individual_better(&individual, &archive->individuals[nearest]))
        pool_set(archive, nearest, point, individual);
    return true;
}

static void tell(struct explorer_run *run, const struct outcome *outcome) {
    struct pool *population = &run->population;
    size_t index = evolution_select(run, outcome);
    if (index == NO_ROW)
        return;
    note_success(run->state, outcome->tag);
    if (archive_individual(run, index)) {
        rng_uniforms(&run->core->rng, population->dim, pool_point(population, index));
        population->individuals[index] = NO_INDIVIDUAL;
    }
}

const struct explorer dade_explorer = {
    .has_generations = true, .state_size = sizeof(struct dade), .ask = ask, .tell = tell};
