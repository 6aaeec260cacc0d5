#include "master/search/descent/state.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

void descents_init(struct descents *descents, struct registry *registry) {
    *descents = (struct descents){.core = registry->core,
                                  .registry = registry,
                                  .features.novelty = 1,
                                  .workspaces = NEW(void *, solver_index(NULL))};
}

void descents_free(struct descents *descents) {
    for (size_t place = 0; place < descents->count; place++)
        if (descents->all[place])
            descents_remove(descents, place);
    for (size_t i = 0; solvers[i]; i++)
        if (descents->workspaces[i])
            solvers[i]->destroy_workspace(descents->workspaces[i]);
    free(descents->workspaces);
    free(descents->all);
}

static struct descent *create(size_t dim, const struct solver *solver, struct descent_plan plan,
                              size_t owner) {
    struct descent *descent = NEW(struct descent, 1);
    *descent = (struct descent){.plan = plan,
                                .owner = owner,
                                .basin = plan.basin,
                                .best = plan.start,
                                .marked = plan.start,
                                .first = solver,
                                .batch.dim = dim,
                                .waiting.dim = dim,
                                .late.dim = dim,
                                .now = {.logged_reward = -INFINITY,
                                        .earlier_reward = -INFINITY,
                                        .tested_row = NO_ROW,
                                        .tested_gap = INFINITY,
                                        .absorbed_reward = -INFINITY}};
    return descent;
}

size_t descents_add(struct descents *descents, const struct solver *solver,
                    struct descent_plan plan, size_t owner) {
    size_t place = 0;
    while (place < descents->count && descents->all[place])
        place++;
    descents->count += place == descents->count;
    descents->all =
        memory_reserve(descents->all, &descents->capacity, descents->count, sizeof(void *));
    descents->all[place] = create(descents->core->problem.dim, solver, plan, owner);
    return place;
}

void solver_run_end(struct solver_run *run) {
    if (run->state)
        run->solver->destroy(run->state);
    *run = (struct solver_run){0};
}

void descents_remove(struct descents *descents, size_t place) {
    struct descent *descent = descents->all[place];
    solver_run_end(&descent->run);
    solver_run_end(&descent->suspended);
    noise_free(&descent->noise);
    batch_free(&descent->batch);
    batch_free(&descent->waiting);
    batch_free(&descent->late);
    free(descent);
    descents->all[place] = NULL;
}

static void *create_state(struct descents *descents, const struct solver *solver,
                          const struct solver_start *start) {
    void **workspace = &descents->workspaces[solver_index(solver)];
    if (!*workspace && solver->create_workspace)
        *workspace = solver->create_workspace(descents->core);
    return solver->create(descents->core, *workspace, start);
}

void descent_start_solver(struct descent *descent, struct descents *descents,
                          const struct solver *solver, double radius, const double *shape) {
    const struct features *features = &descents->features;
    struct solver_start start = {
        .row = descent->best,
        .radius = radius,
        .held_step = descent->now.evaluations ? 0 : descent->now.held_step,
        .shape = shape,
        .policy = descent->first_policy,
        .population = descent->plan.population,
        .thorough = descent->plan.thorough,
        .smoothness = features->descents ? exp(features->smoothness) : 0,
        .forecast = descent->now.evaluations
                        ? INFINITY
                        : descent_basin(descent, descents->registry)->estimate.remaining,

        /* A proof must find its own way back. */
        .landmarks = descent->plan.check == CHECK_PROOF ? NULL : &descents->registry->landmarks};
    solver_run_end(&descent->run);
    descent->run = (struct solver_run){
        solver, create_state(descents, solver, &start),
        .status.estimate = {.spread = radius / sqrt((double)descent->batch.dim),
                            .remaining = INFINITY,
                            .tolerance = descents->core->problem.options.tolerance}};
    descent->first_policy = NULL;
    descent->now.averaged |= solver->averages;
    descent->phase = PHASE_SOLVE;
    descent->ending = BASIN_ACTIVE;
    batch_begin(&descent->batch, STAGE_MODEL);
}

bool descent_holds(const struct descent *descent, size_t row) {
    for (size_t i = 0; i < descent->batch.issued; i++)
        if (descent->batch.rows[i] == row)
            return true;
    for (size_t i = 0; i < descent->late.count; i++)
        if (descent->late.rows[i] == row)
            return true;
    return descent->best == row;
}

int descent_urgency(const struct descent *descent, const struct search_core *core) {
    return descent->plan.start == core->start_row ? 2 : descent->best == core->history.best;
}

double *descent_covariance(const struct descent *descent) {
    double *covariance = NEW(double, descent->batch.dim * descent->batch.dim);
    descent->run.solver->covariance(descent->run.state, covariance);
    return covariance;
}

double descent_distance2(const struct descent *descent, const struct history *history,
                         const double *point, size_t row) {
    double *offset = memory_clone(history_point(history, row), history->dim, sizeof(double));
    vector_add(history->dim, offset, -1, point);
    double distance2 = descent->run.solver->length2(descent->run.state, offset);
    free(offset);
    return distance2;
}

/* By the geometric mean of the plain distance and the one that makes its own basin round. */
size_t descent_neighbours(const struct descent *descent, const struct registry *registry,
                          size_t better_than, struct row_match *matches) {
    const struct history *history = &registry->core->history;
    struct row_query query = row_query_near(history_point(history, descent->best));
    query.better_than = better_than;
    struct row_match nearest[MOST_COMPARED + 1];
    size_t count = registry_nearest(registry, query, LENGTH(nearest), nearest);
    for (size_t i = 0; i < count; i++) {
        if (descent->run.solver && !descent->run.solver->averages)
            nearest[i].distance2 =
                descent->run.status.estimate.spread *
                sqrt(nearest[i].distance2 *
                     descent_distance2(descent, history, query.point, nearest[i].row));
        row_matches_insert(matches, i, count, nearest[i]);
    }
    return count;
}

/* Each phase relies on parts that a damaged checkpoint might lack. */
static bool is_consistent(const struct descent *descent, size_t n_basins) {
    const struct descent_plan *plan = &descent->plan;
    if (descent->now.n_compared > MOST_COMPARED || !descent->batch.count || !n_basins ||
        !(plan->like < n_basins || (plan->like == NO_BASIN && !plan->check)))
        return false;
    if (descent->basin == NO_BASIN)
        return (descent->phase == PHASE_HEADING || descent->phase == PHASE_SHIFT) &&
               descent->first && !descent->run.solver;
    if (!descent->run.solver)
        return descent->phase == PHASE_REPEAT && !descent->first;
    return descent->phase > PHASE_SHIFT && descent->first;
}

static void transfer_run(struct solver_run *run, struct descents *descents, size_t row,
                         struct codec *codec) {
    solver_transfer(&run->solver, codec);
    if (!run->solver || codec->failed)
        return;
    if (codec->loading)
        run->state =
            create_state(descents, run->solver, &(struct solver_start){.row = row, .radius = 1});
    run->solver->transfer(run->state, codec);
    CODEC_VALUE(codec, run->status);
}

static void transfer_descent(struct descent *descent, struct descents *descents,
                             struct codec *codec) {
    const struct history *history = &descents->core->history;
    size_t n_basins = descents->registry->count;
    CODEC_VALUE(codec, descent->plan);
    CODEC_VALUE(codec, descent->now);
    codec_optional_index(codec, &descent->basin, n_basins);
    codec_index(codec, &descent->best, history->count);
    codec_index(codec, &descent->marked, history->count);
    codec_index(codec, &descent->phase, PHASE_DONE);
    codec_index(codec, &descent->ending, BASIN_STATE_COUNT);
    solver_transfer(&descent->first, codec);
    transfer_run(&descent->run, descents, descent->best, codec);
    transfer_run(&descent->suspended, descents, descent->best, codec);
    noise_transfer(&descent->noise, history, codec);
    valley_test_transfer(&descent->valley, history, n_basins, codec);
    batch_transfer(&descent->batch, history, codec);
    batch_transfer(&descent->waiting, history, codec);
    batch_transfer(&descent->late, history, codec);
    for (size_t i = 0; i < descent->late.count; i++)
        codec_require(codec, descent->late.rows[i] != NO_ROW);
    codec_require(codec, descent->plan.start < history->count && is_consistent(descent, n_basins));
}

void descents_transfer(struct descents *descents, size_t n_owners, struct codec *codec) {
    CODEC_VALUE(codec, descents->features);
    codec_length(codec, &descents->count, 1);
    if (codec->loading)
        descents->all = memory_new(descents->capacity = descents->count, sizeof(void *));
    for (size_t place = 0; place < descents->count && !codec->failed; place++) {
        bool present = descents->all[place];
        codec_flag(codec, &present);
        if (!present)
            continue;
        if (codec->loading)
            descents->all[place] =
                create(descents->core->problem.dim, NULL, (struct descent_plan){0}, 0);
        codec_index(codec, &descents->all[place]->owner, n_owners);
        transfer_descent(descents->all[place], descents, codec);
    }
}
