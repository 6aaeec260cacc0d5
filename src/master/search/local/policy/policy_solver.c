/* Follows one of the report's policies, a generation at a time, until it has chosen its optimum.
 * The report ends there too. A policy can narrow on a slope, so a model does the rest. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/local/policy/policy.h"
#include "master/search/local/solver.h"

/* It has chosen once the geometric mean of its deviations is below this. Less sees through finer
 * ripples, and spends longer on smooth basins. */
static const double arrived_deviation = 3e-3;
/* Or once it has drawn nothing better for this many generations, and one more for each parameter,
 * as under noise or on a plateau. */
enum { PATIENCE = 10 };
/* After this many draws in a row outside the cube, the last is moved onto its bounds. */
enum { MOST_OUTSIDE = 20 };

struct policy_state {
    struct search_core *core;
    struct policy policy;
    struct pool draws; /* since the last update */
    struct individual best;
    uint64_t stale; /* generations since `best` */
};

static void *create(struct search_core *core, void *workspace, const struct solver_start *start) {
    (void)workspace;
    size_t dim = core->problem.dim;
    struct policy_state *state = NEW(struct policy_state, 1);
    *state = (struct policy_state){.core = core, .draws.dim = dim, .best = NO_INDIVIDUAL};
    double *sphere = NEW(double, dim *dim);
    matrix_set_identity(dim, sphere, start->radius * start->radius / (double)dim);
    policy_init(&state->policy, &core->problem.options, dim,
                start->policy ? start->policy->mean : history_point(&core->history, start->row),
                start->policy ? start->policy->covariance : sphere);
    free(sphere);
    return state;
}

static void destroy(void *opaque) {
    struct policy_state *state = opaque;
    policy_free(&state->policy);
    pool_free(&state->draws);
    free(state);
}

/* Draws that get no reward fill at most half of a generation, or it would say nothing. */
static void draw_generation(struct policy_state *state, struct batch *batch) {
    struct search_core *core = state->core;
    size_t size = state->policy.batch, unrewarded = 0;
    size_t most_unrewarded = core->problem.options.bounds == BOUNDS_REDRAW ? 0 : size / 2;
    batch_begin(batch, STAGE_POLICY);
    while (batch->count + unrewarded < size) {
        double *point = batch_add(batch);
        for (int tries = 0; tries < MOST_OUTSIDE; tries++) {
            gaussian_draw(&state->policy.gaussian, &core->rng, point);
            if (domain_contains(&core->problem, point))
                break;
            if (unrewarded < most_unrewarded && batch->count + unrewarded < size) {
                pool_add(&state->draws, point, NO_INDIVIDUAL);
                unrewarded++;
            }
        }
        domain_repair(&core->problem, point);
    }
}

static void learn(struct policy_state *state, const struct batch *batch) {
    struct pool *draws = &state->draws;
    for (size_t k = 0; k < batch->count; k++)
        pool_add(draws, batch->points + k * batch->dim,
                 individual_at(&state->core->history, batch->rows[k]));
    pool_keep_best(draws, draws->count);
    const struct individual *top = draws->individuals;
    state->stale++;
    if (individual_better(top, &state->best)) {
        state->best = *top;
        state->stale = 0;
    }
    if (!individual_scored(top) || policy_update(&state->policy, draws))
        draws->count = 0;
}

static enum verdict advance(void *opaque, const struct solver_aim *aim, struct batch *batch,
                            struct solver_status *status) {
    (void)aim;
    struct policy_state *state = opaque;
    const struct gaussian *gaussian = &state->policy.gaussian;
    if (batch->count)
        learn(state, batch);
    status->estimate.spread = gaussian_spread(gaussian);
    status->estimate.population = state->policy.batch;
    if (gaussian->log_determinant < 2 * (double)batch->dim * log(arrived_deviation) ||
        state->stale >= PATIENCE + batch->dim)
        return VERDICT_ARRIVED;
    draw_generation(state, batch);
    return VERDICT_GO_ON;
}

static const struct gaussian *gaussian_of(const void *state) {
    return &((const struct policy_state *)state)->policy.gaussian;
}

static const double *centre(const void *state) {
    return gaussian_of(state)->mean;
}

static void covariance(const void *state, double *matrix) {
    const struct gaussian *gaussian = gaussian_of(state);
    vector_copy(gaussian->dim * gaussian->dim, matrix, gaussian->covariance);
}

static double length2(const void *state, const double *offset) {
    const struct gaussian *gaussian = gaussian_of(state);
    double *point = memory_clone(offset, gaussian->dim, sizeof *point), distance2;
    vector_add(gaussian->dim, point, 1, gaussian->mean);
    gaussian_distances2(gaussian, 1, point, &distance2);
    free(point);
    return distance2;
}

static void transfer(void *opaque, struct codec *codec) {
    struct policy_state *state = opaque;
    const struct history *history = &state->core->history;
    policy_transfer(&state->policy, history, codec);
    pool_transfer(&state->draws, history, codec);
    individual_transfer(&state->best, history, codec);
    CODEC_VALUE(codec, state->stale);
}

const struct solver policy_solver = {.averages = true,
                                     .create = create,
                                     .destroy = destroy,
                                     .advance = advance,
                                     .centre = centre,
                                     .covariance = covariance,
                                     .length2 = length2,
                                     .transfer = transfer};
