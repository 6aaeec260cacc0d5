/* The evidence for convergence that a model cannot give by itself. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/sameness.h"
#include "master/search/core/domain.h"
#include "master/search/local/line_test.h"
#include "master/search/local/model/lattice.h"
#include "master/search/local/model/model_state.h"

/* Rounds of neighbours around one point of a lattice, and around the best. More find better
 * combinations of steps. */
enum { LATTICE_ROUNDS = 4, LEADER_ROUNDS = 10 };
/* A probe goes as far as the model says that the cost rises by this many precisions, */
static const double telling_rise = 100;
/* but no farther than this in the cube, and only if that is this many units beyond its samples. */
static const double longest_probe = 0.05, unexplored_units = 10;
/* A direction in which it must go this far is a plateau. */
static const double plateau_length = 0.004;
/* A straight probe soon leaves a valley that is this many times as long as it is wide. */
static const double narrow_valley = 1e3;
enum { SOFT_DIRECTIONS = 2 };
/* A probe that gains shows the model to be wrong, so it is trusted over at most this many times its
 * length. */
static const double surprise_smoothness = 10;
/* From a bound, in the cube. Longer steps over more dips, and shorter gains too little to count. */
static const double inward_move = 2e-5;
/* Above this share of poor steps it may sit on a kink. A line through it must then be a parabola,
 * to within the second share. */
static const double doubtful_misses = 0.2, kink_departure = 0.3;

/* Under noise a neighbour must be better by more than luck. */
static bool has_found_better(struct model_state *state, const struct solver_aim *aim) {
    const struct history *history = &state->work->model.core->history;
    size_t centre = state->near.centre;
    if (aim->noise->random)
        return history->violations[centre] > 0 && history->violations[state->best] == 0 &&
               !aim->noise->constraints;
    return history_better(history, state->best, centre) &&
           (history->violations[centre] > 0 ||
            history->rewards[state->best] - history->rewards[centre] >
                fmax(state->now.precision, 4 * aim->noise->reward));
}

/* The model is fitted at the lattice's scale meanwhile. */
static void plan_neighbours(struct model_state *state, const struct solver_aim *aim,
                            struct batch *batch) {
    struct local_model *model = &state->work->model;
    struct neighbourhood *near = &state->near;
    double spacing = lattice_spacing(model);
    if (spacing == 0 ||
        state->now.rounds++ >=
            (state->best == model->core->history.best ? LEADER_ROUNDS : LATTICE_ROUNDS))
        return;
    near->fitted.unit *= spacing;
    if (local_model_fit(model, near, model_noise(state, aim))) {
        struct subproblem problem = model_subproblem(state, aim);
        lattice_plan_neighbours(&problem, state->now.rounds == 1, aim->wanted, batch);
    }
}

/* Where the cost is nearly flat, a slope that the samples are too close together to show can still
 * lead far down. */
static void plan_soft_probes(struct model_state *state, struct batch *batch,
                             struct basin_estimate *estimate) {
    const struct local_model *model = &state->work->model;
    const struct search_core *core = model->core;
    size_t dim = model->dim;
    double *move = NEW(double, dim);
    estimate->soft = false;
    double width =
        local_model_direction(model, dim - 1, move) / sqrt(fabs(model->curvatures[dim - 1]));
    for (size_t k = 0; k < dim && k < SOFT_DIRECTIONS; k++) {
        double length =
            fmin(sqrt(2 * telling_rise * state->now.precision / fabs(model->curvatures[k])),
                 longest_probe / local_model_direction(model, k, move));
        /* On a plateau no straight probe can show that nothing lies beyond. */
        estimate->soft |=
            length * vector_length(dim, move) > plateau_length ||
            vector_length(dim, move) > narrow_valley * width * sqrt(fabs(model->curvatures[k]));
        for (int side = -1; side <= 1 && length > unexplored_units; side += 2) {
            double *point = batch_add(batch);
            vector_copy(dim, point, history_point(&core->history, state->near.centre));
            vector_add(dim, point, side * length, move);
            domain_repair(&core->problem, point);
        }
    }
    estimate->tentative |= estimate->soft;
    free(move);
}

/* The model has the slope at a bound from samples well inside, and may have stepped over a dip. */
static void plan_bound_probes(const struct model_state *state, struct batch *batch) {
    const struct search_core *core = state->work->model.core;
    const double *centre = history_point(&core->history, state->near.centre);
    for (size_t i = 0; i < core->problem.dim; i++) {
        if (core->problem.axes[i].step > 0 || (centre[i] > 0 && centre[i] < 1))
            continue;
        double *point = batch_add(batch);
        vector_copy(batch->dim, point, centre);
        point[i] = centre[i] == 0 ? inward_move : 1 - inward_move;
        domain_repair(&core->problem, point);
    }
}

static void plan_line_test(struct model_state *state, struct batch *batch) {
    struct local_model *model = &state->work->model;
    double *covariance = NEW(double, model->dim * model->dim);
    double stretch =
        fmin(sqrt(telling_rise / 5 * state->now.precision / local_model_curvature(model)),
             2 * longest_probe / state->near.fitted.unit);
    model_covariance(state, covariance);
    line_test_plan(model->core, history_point(&model->core->history, state->near.centre),
                   covariance, fmax(1, stretch), -2, PARABOLA_POINTS, batch);
    free(covariance);
}

static void descend_again(struct model_state *state) {
    const struct history *history = &state->work->model.core->history;
    struct trust *trust = &state->now.trust;
    double moved = history_distance(history, state->near.centre, state->best);
    trust->radius = fmax(trust->radius, moved);
    trust->idle_steps = trust->missed_steps = 0;
    trust->rough_marks = 0;
    state->near.fitted.unit = fmax(state->now.descent_unit, moved);
    state->near.fitted.smoothness =
        fmin(state->near.fitted.smoothness, surprise_smoothness * moved + state->now.descent_unit);
    state->near.centre = state->best;
    state->now.task = TASK_DESCEND;
    state->now.level = INFINITY;
}

/* Rounding to the lattice moves each parameter by up to half a step, which changes the cost and the
 * violation by about a quarter of what both its neighbours do on average, or a half at a limit. */
static void measure_grain(const struct model_state *state, const struct batch *neighbours,
                          struct basin_estimate *estimate) {
    const struct search_core *core = state->work->model.core;
    const struct history *history = &core->history;
    size_t centre = state->near.centre;
    estimate->grain = estimate->violation_grain = 0;
    for (const size_t *row = neighbours->rows; row < neighbours->rows + neighbours->count; row++) {
        if (neighbourhood_has_failed(&state->near, *row) ||
            sameness_stair_length(core, centre, *row) == 0)
            continue;
        estimate->grain += fabs(history->rewards[centre] - history->rewards[*row]) / 8;
        estimate->violation_grain += history->violations[*row] / 2;
    }
}

/* Rounded outputs tie to the last bit, and hide the way on. */
static bool has_met_a_tie(const struct model_state *state) {
    const struct search_core *core = state->work->model.core;
    const struct row_list *samples = &state->near.samples;
    size_t centre = state->near.centre, ties = 0;
    for (const size_t *row = samples->rows; row < samples->rows + samples->count; row++)
        ties += core->history.rewards[*row] == core->history.rewards[centre] &&
                core_distance(core, *row, centre) > 0;
    return ties > 1;
}

enum verdict model_confirm(struct model_state *state, const struct solver_aim *aim,
                           struct batch *batch, struct basin_estimate *estimate) {
    struct local_model *model = &state->work->model;
    const struct history *history = &model->core->history;
    struct neighbourhood *near = &state->near;
    uint64_t *task = &state->now.task;
    bool exact = aim->wanted && model_noise(state, aim) == 0;
    bool kinked = *task == TASK_LINE_TEST &&
                  !line_test_is_parabola(history, batch, kink_departure, state->now.precision);
    if (*task == TASK_NEIGHBOURS && state->now.rounds == 1)
        measure_grain(state, batch, estimate);
    batch_begin_test(batch);
    if (*task == TASK_DESCEND) {
        state->now.descent_unit = near->fitted.unit;
        state->now.rounds = 0;
        state->now.held_step = 0;
        if (!aim->noise->random)
            near->centre = state->best;
        *task = TASK_NEIGHBOURS;
    } else if (kinked) {
        return VERDICT_ROUGH;
    } else if (has_found_better(state, aim)) {
        descend_again(state);
        return VERDICT_GO_ON;
    } else if (*task != TASK_LINE_TEST && !local_model_fit(model, near, model_noise(state, aim))) {
        *task = TASK_LINE_TEST;
    }
    if (*task == TASK_NEIGHBOURS)
        plan_neighbours(state, aim, batch);
    if (near->fitted.unit != state->now.descent_unit) {
        near->fitted.unit = state->now.descent_unit;
        exact = exact && (batch->count || local_model_fit(model, near, 0));
    }
    if (!batch->count && history->violations[state->best] > 0)
        return VERDICT_STALLED;
    if (!batch->count && *task < TASK_SOFT_PROBES && aim->wanted && !aim->noise->random) {
        *task = TASK_SOFT_PROBES;
        if (exact)
            plan_soft_probes(state, batch, estimate);
        plan_bound_probes(state, batch);
    }
    if (!batch->count && *task < TASK_LINE_TEST && exact && !model->groups &&
        (state->now.trust.misses > doubtful_misses || state->now.trust.rough_marks)) {
        *task = TASK_LINE_TEST;
        plan_line_test(state, batch);
    }
    /* It has had no probes, which matters if it comes to be wanted. */
    estimate->tentative |= !aim->wanted;
    estimate->tentative |= !batch->count && has_met_a_tie(state);
    return batch->count ? VERDICT_GO_ON : VERDICT_CONVERGED;
}
