#include "master/search/local/model/model_descent.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

/* One call's inputs, and what the fitted model says. */
struct round {
    struct model_descent *descent;
    struct model_tools *tools;
    struct batch *batch;
    double precision, noise;
    double new_samples;
    double hidden;   /* the gain that knowing the slope would add */
    bool negligible; /* no gain that matters is expected */
};

void model_tools_init(struct model_tools *tools, struct search_core *core) {
    local_model_init(&tools->model, core);
    slope_probes_init(&tools->probes, core->problem.dim);
    tools->step.point = NEW(double, 2 * core->problem.dim);
    tools->step.holds = tools->step.point + core->problem.dim;
}

void model_tools_free(struct model_tools *tools) {
    local_model_free(&tools->model);
    slope_probes_free(&tools->probes);
    free(tools->step.point);
}

void model_descent_init(struct model_descent *descent, const struct history *history, size_t start,
                        double radius) {
    *descent = (struct model_descent){
        .now = {.trust.radius = radius, .remaining = INFINITY, .level = INFINITY}};
    neighbourhood_init(&descent->near, history, start, radius);
    descent->penalties = NEW(struct penalty, history->n_constraints);
}

void model_descent_free(struct model_descent *descent) {
    neighbourhood_free(&descent->near);
    free(descent->penalties);
    descent->penalties = NULL;
}

void model_descent_transfer(struct model_descent *descent, const struct history *history,
                            struct codec *codec) {
    neighbourhood_transfer(&descent->near, history, codec);
    codec_bytes(codec, descent->penalties, history->n_constraints * sizeof *descent->penalties);
    CODEC_VALUE(codec, descent->now);
}

/* How much better than the centre a sample is, in the terms of the model's predictions. */
static double gain_at(const struct model_descent *descent, const struct history *history,
                      size_t row) {
    size_t centre = descent->near.centre, count = history->n_constraints;
    if (!row_succeeded(history, row))
        return -INFINITY;
    return penalty_total(descent->penalties, count, history->constraints + centre * count) -
           penalty_total(descent->penalties, count, history->constraints + row * count) -
           warp_apply(&descent->near.fitted.warp, -history->rewards[centre],
                      -history->rewards[row]);
}

static void absorb(struct model_descent *descent, const struct history *history,
                   const struct batch *batch, double noise) {
    struct trust *trust = &descent->now.trust;
    size_t centre = descent->near.centre, best = centre, failed = 0;
    double most = 0;
    for (size_t i = 0; i < batch->count; i++) {
        size_t row = batch->rows[i];
        bool is_step = i == 0 && trust->predicted > 0;
        /* Under noise the model knows better than one sample: it trusts its steps, and not luck. */
        double gain = gain_at(descent, history, row) + (is_step ? 2.5 : -4) * noise;
        neighbourhood_add(&descent->near, history, row);
        failed += !row_succeeded(history, row);
        /* A probe may cross a constraint that has no penalty yet. */
        if (gain > most && (is_step || history->violations[row] <= history->violations[centre])) {
            most = gain;
            best = row;
        }
    }
    if (trust->predicted > 0 && batch->count)
        trust_judge_step(trust, history->dim, gain_at(descent, history, batch->rows[0]), noise);
    else if (batch->count && failed == batch->count)
        trust->failures += 0.5;
    if (descent->now.polled && best != centre)
        descent->now.polled = trust->idle_steps = 0;
    descent->near.centre = best;
}

/* Before a point counts as an optimum, each parameter with steps tries both neighbours. */
static enum verdict finish(const struct round *round, bool doubtful) {
    struct model_descent *descent = round->descent;
    const struct search_core *core = round->tools->model.core;
    const double *centre = history_point(&core->history, descent->near.centre);
    for (size_t i = 0; i < core->problem.dim && !descent->now.polled; i++)
        for (int side = -1; side <= 1 && core->problem.axes[i].step > 0; side += 2) {
            double *point = batch_add(round->batch);
            vector_copy(core->problem.dim, point, centre);
            point[i] = domain_neighbour(&core->problem.axes[i], centre[i], side);
            descent->now.trust.radius = fmax(descent->now.trust.radius, fabs(point[i] - centre[i]));
        }
    descent->now.polled = true;
    return round->batch->count ? VERDICT_GO_ON : doubtful ? VERDICT_DOUBTFUL : VERDICT_CONVERGED;
}

static double probe_share(const struct local_model *model) {
    return (model->n_residuals ? 0.55 : 0.9) / sqrt((double)model->dim);
}

/* A step costs one evaluation, and knowing the slope costs up to one a parameter. */
static bool prefers_step(const struct round *round) {
    const struct trust *trust = &round->descent->now.trust;
    const struct local_model *model = &round->tools->model;
    double gain = round->tools->step.gain, boldness = 2.3, dim = (double)model->dim;
    if (trust->probes_since_step > 2 * dim || (round->negligible && gain > 0))
        return true;
    /* Each step corrects every residual's slope along it, so a run of steps needs no probes. */
    if (trust->probes_since_step == 0 && model->n_residuals)
        boldness *= trust->failed_steps ? 1 : 100;
    else if (trust->probes_since_step == 0)
        boldness *= 2.3;
    if (trust->probes_since_step < dim / 2)
        boldness *= pow(0.7, trust->failed_steps);
    return model->gp.count >= model->dim && gain > 0.2 * round->noise &&
           boldness * gain > round->hidden;
}

/* The samples that one descent can keep busy beside its first. */
static double spare_width(const struct search_problem *problem) {
    return fmin((double)problem->dim, (double)problem->in_flight - 1);
}

static bool plan_probes(const struct round *round, double length) {
    struct search_core *core = round->tools->model.core;
    size_t dim = core->problem.dim, known = round->tools->model.gp.count;
    size_t most = known < dim
                      ? dim - known
                      : (size_t)ceil(fmax(0.1 * (double)dim, 0.5 * spare_width(&core->problem)));
    slope_probes_choose(&round->tools->probes, core,
                        history_point(&core->history, round->descent->near.centre), length,
                        2.5 * length * length, most, round->batch);
    round->descent->now.trust.probes_since_step += (double)round->batch->count;
    return round->batch->count > 0;
}

/* With idle workers the probes that would follow the step go with it. */
static void plan_step(const struct round *round, double probe_length) {
    struct model_tools *tools = round->tools;
    struct search_core *core = tools->model.core;
    struct trust *trust = &round->descent->now.trust;
    vector_copy(core->problem.dim, batch_add(round->batch), tools->step.point);
    trust->predicted = tools->step.gain;
    trust->confidence = tools->step.gain / (tools->step.gain + round->hidden / 4);
    trust->step_length = tools->step.length;
    trust->idle_steps += round->negligible;
    bool secant = tools->model.n_residuals && !round->descent->near.fitted.creeping;
    double escort = round->negligible ? 0 : (secant ? 0.05 : 0.4) * spare_width(&core->problem);
    slope_probes_choose(&tools->probes, core, tools->step.point, 0.3 * probe_length, 0,
                        (size_t)escort + 1, round->batch);
}

static void plan(const struct round *round) {
    struct local_model *model = &round->tools->model;
    struct neighbourhood *near = &round->descent->near;
    struct trust *trust = &round->descent->now.trust;
    const struct model_step *step = &round->tools->step;
    double unit = near->fitted.unit, curvature = local_model_curvature(model);
    /* The distance to the optimum, with what the uncertain slope may add. A finer scale sees
     * ripples that this one averages out, so it is entered slowly. */
    double reach =
        hypot(step->length, unit * sqrt(2 * round->hidden / (curvature + step->damping)));
    reach =
        fmin(fmax(reach, unit * pow(0.01, round->new_samples / (double)model->dim)), trust->radius);
    /* A probe must rise well above the noise. */
    double least = fmin(unit * sqrt(30 * round->noise / curvature),
                        fmax(0.25, 0.07 * sqrt((double)model->dim)));
    double length = fmax(probe_share(model) * reach, least) / unit;
    trust->radius = fmax(trust->radius, fmin(least, 2 * trust->radius));
    if (prefers_step(round) || !plan_probes(round, length)) {
        if (step->gain > 0) {
            plan_step(round, length);
        } else {
            trust->radius /= 2;
            trust->probes_since_step = 0;
        }
    }
    local_model_learn_metric(model, near, round->new_samples);
    near->fitted.unit = fmax(reach, least);
}

/* Works out the step and what is left to gain. Returns whether the model has seen curvature. */
static bool assess(struct round *round) {
    struct model_descent *descent = round->descent;
    struct local_model *model = &round->tools->model;
    struct model_step *step = &round->tools->step;
    struct neighbourhood *near = &descent->near;
    const struct trust *trust = &descent->now.trust;
    const struct history *history = &model->core->history;
    double cost = -history->rewards[near->centre];
    model_step_find(step, model, near, descent->penalties, trust->radius, round->precision);
    round->hidden = slope_probes_assess(&round->tools->probes, model, near, step, trust->radius);
    if (model->n_residuals)
        round->hidden = fmin(round->hidden, cost);
    double expected = fmax(step->gain, 0) + round->hidden;
    expected = fmax(expected, warp_gain(&near->fitted.warp, cost, expected));
    if (round->noise == 0)
        expected = forecast_correct(&descent->now.forecasts, model->dim,
                                    (struct forecast){cost, expected});
    round->negligible = expected < round->precision && history->violations[near->centre] == 0;
    bool informed = taylor_gp_freedom(&model->gp) >= (step->length > 0 ? 1 : -1);
    descent->now.remaining = INFINITY;
    if (informed && !step->on_edge)
        descent->now.remaining = fmax(expected, trust->last_gain / 2) * (round->noise > 0 ? 5 : 1);
    forecast_note_milestone(&descent->now.forecasts,
                            (struct forecast){cost, descent->now.remaining});
    descent->now.telling_length =
        fmax(1, fmin(sqrt(20 * round->precision / local_model_curvature(model)),
                     0.1 / near->fitted.unit));
    return informed;
}

/* After a large gain, or at the radius, a step has to show that nothing is left. */
static bool has_settled(const struct round *round) {
    const struct trust *trust = &round->descent->now.trust;
    const struct model_step *step = &round->tools->step;
    if (!(step->gain > 0) || trust->idle_steps >= 2)
        return true;
    return !step->on_edge && (trust->idle_steps || trust->last_gain < 1e3 * round->precision ||
                              step->gain < 1e-6 * round->precision);
}

/* Once every sample in the model is from one level, more of them teach it nothing. */
static bool has_levelled_off(const struct round *round, double cost) {
    struct model_descent *descent = round->descent;
    descent->now.level_samples += round->new_samples;
    if (cost < descent->now.level - 3 * round->noise) {
        descent->now.level = cost;
        descent->now.level_samples = 0;
    }
    return round->noise > 0 &&
           descent->now.level_samples > 6 * (double)round->tools->model.dim + 10;
}

enum verdict model_descent_advance(struct model_descent *descent, struct model_tools *tools,
                                   double precision, double noise, struct batch *batch) {
    struct round round = {descent,   tools, batch,
                          precision, noise, .new_samples = fmax((double)batch->count, 1)};
    struct local_model *model = &tools->model;
    struct neighbourhood *near = &descent->near;
    struct trust *trust = &descent->now.trust;
    const struct history *history = &model->core->history;
    absorb(descent, history, batch, noise);
    batch_begin(batch, STAGE_MODEL);
    double cost = -history->rewards[near->centre];
    bool doubtful = noise == 0 && trust->misses > 0.2;
    if (trust_is_blocked(trust))
        return VERDICT_BLOCKED;
    /* A sum of squares cannot gain more than it is, so that needs no margin for error. */
    if (model->n_residuals && history->violations[near->centre] == 0 && cost < 4 * precision)
        return finish(&round, false);
    if (descent->now.polled)
        return finish(&round, doubtful);
    near->fitted.creeping = trust->last_gain > 0 && trust->last_gain < 0.15 * cost;
    if (!local_model_fit(model, near, noise)) {
        if (model->gp.count || trust->probes_since_step++ > 2)
            return VERDICT_ROUGH;
        slope_probes_all(model->core, near->centre, probe_share(model) * trust->radius, batch);
        return VERDICT_GO_ON;
    }
    bool informed = assess(&round);
    if (informed)
        trust_note_curvature(trust, near->fitted.unit, local_model_sharpness(model, near));
    if (trust->rough_marks >= 2 || !(fmin(trust->radius, near->fitted.unit) > 1e-12))
        return VERDICT_ROUGH;
    if (has_levelled_off(&round, cost))
        return tools->step.gain + round.hidden < 4 * noise ? finish(&round, false) : VERDICT_ROUGH;
    if (round.negligible && informed && has_settled(&round)) {
        /* The gain may be negligible only because the radius has collapsed. */
        bool stuck = tools->step.on_edge && tools->step.gain > 1e3 * trust->radius * precision;
        return trust->rough_marks || stuck ? VERDICT_ROUGH : finish(&round, doubtful);
    }
    plan(&round);
    return VERDICT_GO_ON;
}
