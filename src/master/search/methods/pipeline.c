#include "master/search/methods/pipeline.h"

#include "common/base/memory.h"
#include "master/search/basins/peaks.h"
#include "master/search/local/policy/standings.h"
#include "master/search/methods/recipe.h"
#include "master/search/methods/surrogate/ucb.h"
#include "master/search/numerics/linalg.h"

enum { LAYOUT = 3, MOST_DRAWN = 500 };
/* A policy's sample from a greater density gets no importance weight to speak of. */
static const double most_log_density = 10;

struct pipeline {
    struct search_core *core;
    struct recipe recipe;
    struct exploration exploration;
    struct pool drawn; /* by policies since the last clustering */
    struct team team;
    struct ucb ucb;
    size_t chosen; /* the cluster whose batch is being drawn */
    struct {
        uint64_t explored;  /* results since the last clustering */
        uint64_t exploring; /* open candidates of the explorer */
        uint64_t updates;   /* of policies since the last clustering */
        uint64_t left;      /* draws in the chosen cluster's batch */
    } tally;
};

static void start_exploration(struct pipeline *pipeline) {
    size_t dim = pipeline->core->problem.dim;
    pipeline->exploration = (struct exploration){pipeline->core, &pipeline->recipe.exploration,
                                                 .population.dim = dim, .archive.dim = dim};
    if (pipeline->recipe.explorer->create)
        pipeline->exploration.state = pipeline->recipe.explorer->create(&pipeline->exploration);
}

static void end_exploration(struct pipeline *pipeline) {
    if (pipeline->exploration.state)
        pipeline->recipe.explorer->destroy(pipeline->exploration.state);
    pool_free(&pipeline->exploration.population);
    pool_free(&pipeline->exploration.archive);
}

static void *create(struct search_core *core) {
    const struct search_problem *problem = &core->problem;
    struct pipeline *pipeline = NEW(struct pipeline, 1);
    *pipeline = (struct pipeline){core, recipe_for(problem), .drawn.dim = problem->dim};
    start_exploration(pipeline);
    team_init(&pipeline->team, core, pipeline->recipe.policy);
    if (pipeline->recipe.surrogate)
        ucb_init(&pipeline->ucb, pipeline->recipe.surrogate, problem->dim,
                 problem->options.optimism);
    return pipeline;
}

static void destroy(void *state) {
    struct pipeline *pipeline = state;
    end_exploration(pipeline);
    pool_free(&pipeline->drawn);
    team_free(&pipeline->team);
    if (pipeline->recipe.surrogate)
        ucb_free(&pipeline->ucb);
    free(pipeline);
}

static struct pool explored_samples(const struct pipeline *pipeline) {
    struct pool samples = {.dim = pipeline->drawn.dim};
    pool_add_scored(&samples, &pipeline->exploration.population);
    pool_add_scored(&samples, &pipeline->exploration.archive);
    return samples;
}

/* Lines 4 to 8 and 12 of Algorithm 5. Policies that are under way go on. */
static void form_clusters(struct pipeline *pipeline) {
    const struct recipe *recipe = &pipeline->recipe;
    struct rng *rng = &pipeline->core->rng;
    struct pool samples = explored_samples(pipeline);
    pool_add_scored(&samples, &pipeline->drawn);
    if (samples.count) {
        pool_keep_best(&samples, samples.count);
        if (recipe->surrogate)
            ucb_survey(&pipeline->ucb, &samples, rng);
        struct part *parts;
        size_t count = partition_samples(&samples, &recipe->partition, rng, &parts);
        for (size_t k = 0; k < count; k++)
            team_add(&pipeline->team, parts[k].gaussian, samples.members[parts[k].head]);
        free(parts);
        team_trim(&pipeline->team, recipe->partition.max_clusters);
        end_exploration(pipeline);
        start_exploration(pipeline);
    }
    pool_free(&samples);
    pipeline->tally.explored = pipeline->tally.updates = pipeline->drawn.count = 0;
}

/* Whether the next job is to explore and cluster. */
static bool needs_clusters(const struct pipeline *pipeline) {
    size_t updates = pipeline->core->problem.options.updates;
    if (!pipeline->team.count || !pipeline->recipe.rounds)
        return !pipeline->team.count;
    return (updates && pipeline->tally.updates >= updates) || !team_count_active(&pipeline->team);
}

static bool has_explored(const struct pipeline *pipeline) {
    return pipeline->exploration.settled ||
           pipeline->tally.explored >= pipeline->recipe.start_samples;
}

/* Line 9: chooses among the policies with fewer open draws than `room`. */
static bool choose_among(struct pipeline *pipeline, size_t room) {
    const struct team *team = &pipeline->team;
    size_t dim = pipeline->drawn.dim, most = pipeline->recipe.partition.max_clusters, count = 0;
    size_t *ready = NEW(size_t, most);
    double *means = memory_new(most * dim, sizeof *means);
    /* They take turns, from the one after the last chosen. */
    size_t span = team->count - team->oldest;
    size_t next = pipeline->chosen < team->oldest ? 0 : pipeline->chosen + 1 - team->oldest;
    for (size_t i = 0; i < span && count < most; i++) {
        size_t index = team->oldest + (next + i) % span;
        const struct climber *climber = &team->clusters[index].climber;
        if (cluster_climbs(&team->clusters[index]) && climber->tally.open < room) {
            vector_copy(dim, means + count * dim, climber->gaussian.mean);
            ready[count++] = index;
        }
    }
    if (count) {
        bool by_ucb = pipeline->recipe.surrogate && count > 1;
        pipeline->chosen = ready[by_ucb ? ucb_choose(&pipeline->ucb, count, means) : 0];
        size_t free_places = room - team->clusters[pipeline->chosen].climber.tally.open;
        size_t batch = pipeline->recipe.policy.batch;
        pipeline->tally.left = free_places < batch ? free_places : batch;
    }
    free(means);
    free(ready);
    return count > 0;
}

/* Lines 10 and 11. Workers beyond one batch for each policy get a second one, then a fourth. */
static bool draw_from_policy(struct pipeline *pipeline, struct candidate *candidate) {
    size_t batch = pipeline->recipe.policy.batch;
    bool chosen =
        pipeline->tally.left && cluster_climbs(&pipeline->team.clusters[pipeline->chosen]);
    for (size_t room = batch; !chosen && room <= 4 * batch; room *= 2)
        chosen = choose_among(pipeline, room);
    if (chosen) {
        pipeline->tally.left--;
        team_draw(&pipeline->team, pipeline->chosen, candidate);
    }
    return chosen;
}

/* A method that ends by itself waits rather than spend results that could teach it nothing. */
static bool explorer_must_wait(const struct pipeline *pipeline) {
    const struct recipe *recipe = &pipeline->recipe;
    size_t open = pipeline->tally.exploring;
    if (recipe->rounds || open == 0)
        return false;
    /* A tenth more than the start needs spares the wait for the slowest. */
    return (recipe->explorer->habit != HABIT_SCATTERS && open >= recipe->exploration.population) ||
           (double)(pipeline->tally.explored + open) > 1.1 * (double)recipe->start_samples;
}

static enum ask_status ask(void *state, struct candidate *candidate) {
    struct pipeline *pipeline = state;
    const struct recipe *recipe = &pipeline->recipe;
    if (has_explored(pipeline) && needs_clusters(pipeline)) {
        if (!recipe->policy.rule)
            return ASK_DONE;
        form_clusters(pipeline);
    }
    if (team_probe(&pipeline->team, candidate))
        return ASK_POINT;
    if (!needs_clusters(pipeline)) {
        if (draw_from_policy(pipeline, candidate))
            return ASK_POINT;
        if (!recipe->rounds)
            return team_count_active(&pipeline->team) ? ASK_WAIT : ASK_DONE;
    }
    if (explorer_must_wait(pipeline))
        return ASK_WAIT;
    pipeline->tally.exploring++;
    *candidate = (struct candidate){candidate->point, STAGE_EXPLORE, NO_CLUSTER, 0, false};
    recipe->explorer->ask(&pipeline->exploration, candidate);
    return ASK_POINT;
}

static void tell_policy(struct pipeline *pipeline, const struct outcome *outcome) {
    const struct history *history = &pipeline->core->history;
    struct member member = member_of(outcome, density_unpack(outcome->tag));
    if (outcome->fresh && history->stages[outcome->row] == STAGE_POLICY &&
        pipeline->recipe.rounds && member.log_density < most_log_density &&
        pipeline->drawn.count < MOST_DRAWN)
        pool_add(&pipeline->drawn, outcome->point, member);
    const struct cluster *updated = team_tell(&pipeline->team, outcome);
    pipeline->tally.updates += updated != NULL;
    if (updated && pipeline->recipe.surrogate && team_count_active(&pipeline->team) > 1)
        ucb_learn(&pipeline->ucb, history_point(history, updated->climber.best.row),
                  updated->climber.best);
}

static void tell(void *state, const struct outcome *outcome) {
    struct pipeline *pipeline = state;
    if (outcome->tag != NO_TAG && outcome->tag & TEAM_TAG) {
        tell_policy(pipeline, outcome);
        return;
    }
    pipeline->tally.exploring -= outcome->tag != NO_TAG;
    pipeline->tally.explored += outcome->fresh;
    if (pipeline->recipe.rounds || !pipeline->team.count)
        pipeline->recipe.explorer->tell(&pipeline->exploration, outcome);
}

static size_t list_optima(const void *state, struct optimum **optima) {
    const struct pipeline *pipeline = state;
    if (pipeline->team.count)
        return standings_list(&pipeline->team, optima);
    struct pool samples = explored_samples(pipeline);
    size_t count = peaks_find(pipeline->core, &samples, pipeline->recipe.explorer->habit, optima);
    /* In a method with policies, only they decide what has converged. */
    for (size_t i = 0; pipeline->recipe.policy.rule && i < count; i++)
        (*optima)[i].converged = false;
    pool_free(&samples);
    return count;
}

static size_t cluster_count(const void *state) {
    const struct pipeline *pipeline = state;
    return pipeline->team.count;
}

static void cluster_at(const void *state, size_t index, struct cluster_view *view) {
    const struct pipeline *pipeline = state;
    team_cluster_at(&pipeline->team, index, view);
}

/* State that other stages or sizes made would be misread, so the options must be the same. */
static void require_same_options(const struct search_options *options, struct codec *codec) {
    for (const struct option_spec *spec = search_option_specs; spec->name; spec++) {
        double value = search_option_value(options, spec), saved = value;
        if (!spec->methods)
            continue;
        CODEC_VALUE(codec, saved);
        codec_require(codec, saved == value);
    }
}

static void transfer(void *state, struct codec *codec) {
    struct pipeline *pipeline = state;
    const struct history *history = &pipeline->core->history;
    struct recipe *recipe = &pipeline->recipe;
    require_same_options(&pipeline->core->problem.options, codec);
    /* Their defaults follow the budget, which may have grown. */
    CODEC_VALUE(codec, recipe->start_samples);
    codec_index(codec, &recipe->exploration.population, MOST_POPULATION + 1);
    codec_require(codec, recipe->exploration.population >= LEAST_POPULATION);

    pool_transfer(&pipeline->exploration.population, codec, history);
    pool_transfer(&pipeline->exploration.archive, codec, history);
    codec_flag(codec, &pipeline->exploration.settled);
    if (recipe->explorer->transfer)
        recipe->explorer->transfer(&pipeline->exploration, codec);
    pool_transfer(&pipeline->drawn, codec, history);
    if (recipe->policy.rule)
        team_transfer(&pipeline->team, codec);
    if (recipe->surrogate)
        ucb_transfer(&pipeline->ucb, codec, history);
    codec_index(codec, &pipeline->chosen, pipeline->team.count ? pipeline->team.count : 1);
    CODEC_VALUE(codec, pipeline->tally);
}

const struct method pipeline_method = {LAYOUT,      create,        destroy,    ask,     tell,
                                       list_optima, cluster_count, cluster_at, transfer};
