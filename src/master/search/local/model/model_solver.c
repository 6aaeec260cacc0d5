/* Descends a smooth basin with trust-region steps on a local Gaussian process: takes in each batch,
 * and judges whether the descent is over. model_plan.c chooses the next batch. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/local/model/lattice.h"
#include "master/search/local/model/model_plan.h"
#include "master/search/local/model/sweep.h"

/* A fit with this many times the least cost is a poor one. */
static const double poor_fit = 2;
/* Known samples that it starts with: this many for each parameter, within this share of its radius.
 */
enum { BORROWED_FOR_EACH = 3 };
static const double borrow_radius = 1.1;
/* The weight of other basins' smoothness in its first guess. */
static const double inherited_smoothness = 0.65;

/* As in struct trust. A miss teaches a fit more, and its steps allow for their own doubt. */
static const double cost_miss_share = 0.45, fit_miss_share = 0.75;
/* After a retreat, the radius is this share of the way back. */
static const double retreat_share = 0.4;
/* Residuals creep once a step gains less than this share of their sum of squares. */
static const double creeping_gain = 0.15;

/* In standard deviations of noise: what a step is credited with and a probe doubted, as the model
 * knows better than one sample; a clear gain; a gain that is none. */
static const double step_credit = 2.5, probe_doubt = 4, clear_gain = 3, no_gain = 4;
/* Under noise a forecast is multiplied by this. */
static const double noisy_forecast = 5;
/* Once every sample in the model is from one level, more teach it nothing: this many for each
 * parameter and two more. An infeasible descent must cut its violation by the share meanwhile. */
static const double level_samples = 6, least_restoring = 1e-3;

/* A gain of this many precisions is large enough that one more step must show nothing is left. */
static const double large_gain = 1e3, unsolved_loss = 10;
/* A rim is known only by bisection, so its tolerance is this many times as wide, and this many
 * steps in a row must expect nothing. */
static const double rim_tolerance = 30;
/* How far past a rim, in the cube, the model is asked for a gain. */
static const double beyond_rim = 0.01;
enum { RIM_IDLE_STEPS = 5, ROUGH_MARKS = 2 };
/* A model coarser than this cannot tell a cost of 0 from the foot of a steep slope. */
static const double coarse_unit = 1e-3;
static const double shortest_length = 1e-13;
/* Forecasts are judged by gains above this share of the span. */
static const double least_overshoot = 1e-3;

static void *create_workspace(struct search_core *core) {
    struct model_workspace *work = NEW(struct model_workspace, 1);
    local_model_init(&work->model, core);
    slope_probes_init(&work->probes, core->problem.dim);
    trial_init(&work->step.trial, &work->model);
    work->rim.coefficients = NEW(double, core->problem.dim + 2);
    return work;
}

static void destroy_workspace(void *opaque) {
    struct model_workspace *work = opaque;
    local_model_free(&work->model);
    slope_probes_free(&work->probes);
    trial_free(&work->step.trial);
    free(work->rim.coefficients);
    free(work);
}

static void *create(struct search_core *core, void *workspace, const struct solver_start *start) {
    const struct history *history = &core->history;
    struct model_workspace *work = workspace;
    struct model_state *state = NEW(struct model_state, 1);
    struct neighbourhood *near = &state->near;
    *state = (struct model_state){
        .work = work,
        .merit = {NEW(struct penalty, history->n_constraints), history->n_constraints, false},
        .best = start->row,
        .now = {.trust = {.radius = start->radius,
                          .miss_share = work->model.n_residuals ? fit_miss_share : cost_miss_share},
                .level = INFINITY,
                .stretch = FIRST_STRETCH,
                .held_step = start->held_step}};
    neighbourhood_init(near, history, start->row, start->radius);
    if (start->shape)
        neighbourhood_shape(near, history->dim, start->shape);
    if (start->smoothness > 0)
        near->fitted.smoothness *=
            pow(start->smoothness / near->fitted.smoothness, inherited_smoothness);
    forecast_note_milestone(&state->now.forecasts,
                            (struct forecast){-history->rewards[start->row], start->forecast});
    struct row_match matches[MODEL_MOST_BORROWED];
    size_t most = (size_t)fmin(MODEL_MOST_BORROWED, BORROWED_FOR_EACH * (double)history->dim + 1);
    size_t count =
        !start->landmarks
            ? 0
            : row_tree_nearest(start->landmarks, row_query_near(history_point(history, start->row)),
                               most, matches);
    for (size_t i = 0; i < count && matches[i].distance2 < pow(borrow_radius * start->radius, 2);
         i++)
        neighbourhood_add(near, history, matches[i].row);
    neighbourhood_add(near, history, start->row);
    if (near->samples.count == 1 && model_sweep_pays(&work->model, start->row))
        state->now.unswept = history->dim;
    return state;
}

static void destroy(void *opaque) {
    struct model_state *state = opaque;
    neighbourhood_free(&state->near);
    free(state->merit.penalties);
    free(state);
}

double model_noise(const struct model_state *state, const struct solver_aim *aim) {
    double noise = aim->noise->reward;
    for (size_t j = 0; j < state->merit.count && aim->noise->constraints; j++)
        noise = hypot(noise, state->near.multipliers[j] * aim->noise->constraints[j]);
    return noise;
}

struct subproblem model_subproblem(const struct model_state *state, const struct solver_aim *aim) {
    struct model_workspace *work = state->work;
    work->rim.active = false;
    if (trust_is_at_rim(&state->now.trust) && state->near.failures.count)
        rim_draw(&work->rim, &work->model);
    return (struct subproblem){
        &work->model,         &work->rim,
        aim->noise,           state->now.trust.radius / state->near.fitted.unit,
        state->now.precision, model_plan_sacrifice(&work->model),
        state->now.held_step};
}

/* How much better than the centre a sample is, in the terms of the model's predictions. */
static double gain_at(const struct model_state *state, const struct history *history, size_t row) {
    size_t centre = state->near.centre, count = history->n_constraints;
    if (neighbourhood_has_failed(&state->near, row))
        return -INFINITY;
    double cost =
        warp_apply(&state->near.fitted.warp, -history->rewards[centre], -history->rewards[row]);
    return merit_of(&state->merit, 0, history->constraints + centre * count, true) -
           merit_of(&state->merit, cost, history->constraints + row * count, true);
}

static void take_samples(struct model_state *state, const struct batch *batch) {
    const struct history *history = &state->work->model.core->history;
    for (const size_t *row = batch->rows; row < batch->rows + batch->count; row++) {
        neighbourhood_add(&state->near, history, *row);
        if (row_succeeded(history, *row) && history_better(history, *row, state->best))
            state->best = *row;
    }
    neighbourhood_find_cliffs(&state->near, state->work->model.core);
}

static bool leaves_held_steps(const struct model_state *state, size_t row) {
    const struct search_core *core = state->work->model.core;
    const double *centre = history_point(&core->history, state->near.centre);
    for (size_t i = 0; i < core->problem.dim && state->now.held_step > 0; i++)
        if (axis_step_size(&core->problem.axes[i], centre[i]) >= state->now.held_step &&
            history_point(&core->history, row)[i] != centre[i])
            return true;
    return false;
}

static void move_centre(struct model_state *state, const struct batch *batch, double noise) {
    const struct history *history = &state->work->model.core->history;
    struct trust *trust = &state->now.trust;
    size_t centre = state->near.centre, best = centre;
    bool stepped = trust->predicted > 0;
    double most = 0, failed = 0;
    for (size_t i = 0; i < batch->count; i++) {
        size_t row = batch->rows[i];
        bool is_step = i == 0 && stepped;
        double gain = gain_at(state, history, row) + (is_step ? step_credit : -probe_doubt) * noise;
        if (isinf(gain) && gain < 0)
            failed = is_step ? 1 : fmin(1, failed + 1 / (double)batch->count);
        /* A probe may cross a constraint that has no penalty yet. */
        if (gain > most && !leaves_held_steps(state, row) &&
            (is_step || history->violations[row] <= history->violations[centre])) {
            most = gain;
            best = row;
        }
    }
    if (stepped || failed > 0)
        trust_note_failures(trust, failed);
    if (stepped)
        trust_judge_step(trust, history->dim, gain_at(state, history, batch->rows[0]), noise);
    state->near.centre = best;
    if (best != centre)
        neighbourhood_find_cliffs(&state->near, state->work->model.core);
}

/* A step can gain in merit and yet land so far outside the limits that restoring them is slower
 * than a shorter step from the last feasible point. */
static void retreat(struct model_state *state) {
    const struct history *history = &state->work->model.core->history;
    struct trust *trust = &state->now.trust;
    if (!state->merit.restoring || history->violations[state->best] > 0 ||
        history->violations[state->near.centre] == 0)
        return;
    trust->radius = state->near.fitted.unit =
        retreat_share * history_distance(history, state->best, state->near.centre);
    state->near.centre = state->best;
    state->merit.restoring = false;
}

/* Works out the step and what is left to gain. */
static void assess(struct iteration *iteration, const struct solver_aim *aim,
                   struct basin_estimate *estimate) {
    struct model_state *state = iteration->state;
    struct local_model *model = iteration->model;
    struct model_step *step = &state->work->step;
    struct neighbourhood *near = &state->near;
    const struct history *history = &model->core->history;
    double cost = -history->rewards[near->centre];
    estimate->tolerance = scale_tolerance(model->core, cost, local_model_relief(model));
    if (estimate->on_rim && model->core->problem.options.tolerance == 0)
        estimate->tolerance *= rim_tolerance;
    state->now.precision = aim->share * fmax(estimate->tolerance, 2 * iteration->noise);
    iteration->problem = model_subproblem(state, aim);
    model_step_find(step, &iteration->problem, near, &state->merit);
    estimate->on_rim = iteration->problem.rim->active &&
                       (estimate->on_rim || step->trial.multipliers[state->merit.count] > 0);
    iteration->hidden =
        slope_probes_assess(&state->work->probes, &iteration->problem, &step->trial);
    if (model->n_residuals)
        iteration->hidden = fmin(iteration->hidden, cost);
    if (state->merit.restoring)
        iteration->hidden = 0;
    double expected = fmax(step->gain, 0) + iteration->hidden;
    expected = fmax(expected, warp_gain(&near->fitted.warp, cost, expected));
    bool feasible = history->violations[near->centre] == 0;
    if (iteration->noise == 0 && feasible)
        expected =
            forecast_correct(&state->now.forecasts, model->dim, (struct forecast){cost, expected});
    iteration->negligible =
        feasible ? expected < state->now.precision
                 : !(step->gain > 0) && expected < state->now.precision &&
                       !(step->trial.on_edge && iteration->trust->radius > coarse_unit);
    iteration->informed = taylor_gp_freedom(&model->gp) >= (step->length > 0 ? 1 : -1) ||
                          (iteration->hidden == 0 && !(step->gain > 0));
    /* A step that loses shows only that the subproblem was not solved. */
    bool unsolved = step->trial.blocked || step->gain < -unsolved_loss * state->now.precision;
    estimate->tentative =
        unsolved || iteration->noise > 0 || estimate->on_rim || lattice_spacing(model) > 0;
    estimate->remaining = INFINITY;
    if (iteration->informed && !step->trial.on_edge && !state->merit.restoring)
        estimate->remaining = fmax(expected, iteration->trust->last_gain / 2) *
                                  (iteration->noise > 0 ? noisy_forecast : 1) +
                              fmax(0, -cost - history->rewards[state->best]);
    if (feasible)
        forecast_note_milestone(&state->now.forecasts,
                                (struct forecast){cost, estimate->remaining});
}

/* After a large gain, or at the radius, a step has to show that nothing is left. */
static bool has_settled(const struct iteration *iteration) {
    const struct trust *trust = iteration->trust;
    const struct model_step *step = iteration->step;
    double precision = iteration->state->now.precision;
    if (!(step->gain > 0) && !iteration->problem.rim->active)
        return true;
    if (trust->idle_steps >= (iteration->problem.rim->active ? RIM_IDLE_STEPS : 2))
        return true;
    return !step->trial.on_edge && !iteration->problem.rim->active &&
           (trust->idle_steps || trust->last_gain < large_gain * precision ||
            step->gain < precision / (large_gain * large_gain));
}

/* Under noise by its cost, and out of reach of its constraints by its violation. */
static bool has_levelled_off(const struct iteration *iteration) {
    struct model_state *state = iteration->state;
    const struct history *history = &iteration->model->core->history;
    double violation = history->violations[state->best];
    double level = violation > 0 ? log(violation) : -history->rewards[state->near.centre];
    state->now.level_samples += iteration->new_samples;
    if (fabs(level - state->now.level) >
            (violation > 0 ? least_restoring : clear_gain * iteration->noise) &&
        (level < state->now.level || !state->now.level_is_cost != (violation > 0))) {
        state->now.level = level;
        state->now.level_samples = 0;
    }
    state->now.level_is_cost = violation == 0;
    return (violation > 0 || iteration->noise > 0) &&
           state->now.level_samples > level_samples * ((double)history->dim + 2);
}

static bool is_crawling(const struct iteration *iteration) {
    struct model_state *state = iteration->state;
    return iteration->model->n_outputs == 1 && iteration->noise == 0 &&
           stretch_is_crawl(&state->now.stretch, &iteration->model->core->history, state->best,
                            iteration->new_samples, iteration->spare, state->now.precision);
}

/* VERDICT_CONVERGED is only the model's word. */
static enum verdict descend(struct model_state *state, const struct solver_aim *aim,
                            struct batch *batch, struct basin_estimate *estimate) {
    struct model_workspace *work = state->work;
    struct local_model *model = &work->model;
    struct neighbourhood *near = &state->near;
    struct trust *trust = &state->now.trust;
    const struct history *history = &model->core->history;
    struct iteration iteration = {state,
                                  model,
                                  &work->step,
                                  trust,
                                  batch,
                                  .noise = model_noise(state, aim),
                                  .new_samples = fmax((double)batch->count, 1),
                                  .spare = aim->hurried ? (double)model->core->problem.in_flight - 1
                                                        : 0};
    if (batch->count)
        move_centre(state, batch, iteration.noise);
    retreat(state);
    batch_begin(batch, STAGE_MODEL);
    if (state->now.unswept) {
        model_sweep(state, aim, batch);
        return VERDICT_GO_ON;
    }
    double cost = -history->rewards[near->centre];
    near->fitted.creeping = trust->last_gain > 0 && trust->last_gain < creeping_gain * cost;
    if (!local_model_fit(model, near, iteration.noise)) {
        if (model->gp.count || trust->probes_since_step++ > 2)
            return VERDICT_ROUGH;
        for (size_t i = 0; i < model->dim; i++)
            model_plan_first_probe(model->core, history_point(history, near->centre), i,
                                   trust->radius / trust->probes_since_step, batch);
        return VERDICT_GO_ON;
    }
    assess(&iteration, aim, estimate);
    if (iteration.negligible && model->caution > 0) {
        near->fitted.settling = true;
        if (!local_model_fit(model, near, iteration.noise))
            return VERDICT_ROUGH;
        assess(&iteration, aim, estimate);
    }
    /* A sum of squares cannot gain more than it is, so that needs no margin for error. */
    if (model->n_residuals && history->violations[near->centre] == 0 &&
        cost < 4 * state->now.precision) {
        trust->misses = 0;
        estimate->tentative |=
            near->fitted.unit > coarse_unit && model->core->problem.options.tolerance == 0;
        return VERDICT_CONVERGED;
    }
    if (iteration.informed && !state->merit.restoring)
        trust_note_curvature(trust, near->fitted.unit, local_model_sharpness(model));
    if (trust->rough_marks >= ROUGH_MARKS || is_crawling(&iteration) ||
        !(fmin(trust->radius, near->fitted.unit) > shortest_length))
        return VERDICT_ROUGH;
    if (has_levelled_off(&iteration))
        return history->violations[state->best] > 0 ||
                       work->step.gain + iteration.hidden < no_gain * iteration.noise
                   ? VERDICT_CONVERGED
                   : VERDICT_ROUGH;
    if (iteration.negligible && iteration.informed && has_settled(&iteration)) {
        if (model->core->problem.options.tolerance == 0 && fabs(cost) < state->now.precision) {
            trust->misses = trust->rough_marks = 0;
            return VERDICT_CONVERGED;
        }
        /* The slopes then say nothing of what a wider move would gain. */
        if (local_model_is_saturated(model) && cost > -poor_fit * history->rewards[history->best])
            return VERDICT_ROUGH;
        /* The gain may be negligible only because the radius has collapsed. */
        bool stuck = work->step.trial.on_edge &&
                     work->step.gain > large_gain * trust->radius * state->now.precision;
        return stuck || (trust->rough_marks && !aim->wanted) ? VERDICT_ROUGH : VERDICT_CONVERGED;
    }
    model_plan(&iteration);
    return VERDICT_GO_ON;
}

/* Simulations that fail at random also draw a rim, but nothing lies beyond that one. */
static bool gains_beyond_rim(struct model_state *state, const struct solver_aim *aim,
                             double tolerance) {
    struct model_workspace *work = state->work;
    struct subproblem problem = model_subproblem(state, aim);
    work->rim.active = false;
    problem.radius = fmax(problem.radius, beyond_rim / state->near.fitted.unit);
    model_step_find(&work->step, &problem, &state->near, &state->merit);
    return work->step.gain > fmax(tolerance, no_gain * model_noise(state, aim));
}

static enum verdict advance(void *opaque, const struct solver_aim *aim, struct batch *batch,
                            struct solver_status *status) {
    struct model_state *state = opaque;
    const struct search_core *core = state->work->model.core;
    take_samples(state, batch);
    enum verdict verdict = state->now.task == TASK_DESCEND
                               ? descend(state, aim, batch, &status->estimate)
                               : VERDICT_CONVERGED;
    if (verdict == VERDICT_CONVERGED && state->now.task == TASK_DESCEND && status->estimate.on_rim)
        status->estimate.on_rim = gains_beyond_rim(state, aim, status->estimate.tolerance);
    if (verdict == VERDICT_CONVERGED)
        verdict = model_confirm(state, aim, batch, &status->estimate);
    status->estimate.spread = state->near.fitted.unit / sqrt((double)core->problem.dim);
    status->warp = state->near.fitted.warp;
    status->smoothness = state->near.fitted.smoothness;
    if (verdict == VERDICT_CONVERGED)
        status->overshoot =
            forecast_worst_excess(&state->now.forecasts, -core->history.rewards[state->best],
                                  least_overshoot * core_reward_scale(core).span);
    return verdict;
}

static const double *centre(const void *opaque) {
    const struct model_state *state = opaque;
    return history_point(&state->work->model.core->history, state->near.centre);
}

static double precision_factor(const struct model_state *state) {
    return (double)state->work->model.dim / pow(state->near.fitted.unit, 2);
}

void model_covariance(const void *opaque, double *covariance) {
    const struct model_state *state = opaque;
    size_t dim = state->work->model.dim;
    vector_fill(dim * dim, covariance, 0);
    vector_add(dim * dim, covariance, precision_factor(state), state->near.metric);
    matrix_invert(dim, covariance);
}

static double length2(const void *opaque, const double *offset) {
    const struct model_state *state = opaque;
    size_t dim = state->work->model.dim;
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += offset[i] * vector_dot(dim, state->near.metric + i * dim, offset);
    return precision_factor(state) * sum;
}

static void transfer(void *opaque, struct codec *codec) {
    struct model_state *state = opaque;
    const struct history *history = &state->work->model.core->history;
    neighbourhood_transfer(&state->near, history, codec);
    codec_bytes(codec, state->merit.penalties, state->merit.count * sizeof *state->merit.penalties);
    codec_flag(codec, &state->merit.restoring);
    codec_index(codec, &state->best, history->count);
    CODEC_VALUE(codec, state->now);
    codec_require(codec, state->now.unswept <= history->dim);
}

const struct solver model_solver = {.create_workspace = create_workspace,
                                    .destroy_workspace = destroy_workspace,
                                    .create = create,
                                    .destroy = destroy,
                                    .advance = advance,
                                    .centre = centre,
                                    .covariance = model_covariance,
                                    .length2 = length2,
                                    .transfer = transfer};
