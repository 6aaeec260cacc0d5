#include "master/search/auto/model_descent.h"

#include "common/base/memory.h"
#include "master/search/auto/tune.h"
#include "master/search/domain.h"
#include "master/search/numerics/linalg.h"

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
    *descent = (struct model_descent){.now = {.radius = radius, .remaining = INFINITY}};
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

static void judge_step(struct model_descent *descent, const struct history *history, size_t row,
                       double noise) {
    double gain = gain_at(descent, history, row), length = descent->now.step_length;
    double ratio = descent->now.ratio = (gain + 3 * noise) / (descent->now.predicted + 3 * noise);
    if (ratio > 0.7)
        descent->now.radius =
            fmax(descent->now.radius, (ratio > 0.9 ? TUNE(grow2, 3) : TUNE(grow, 2)) * length);
    else if (!(ratio > 0.1)) {
        double shrunk =
            fmax(TUNE(shrink, 0.45) * length / descent->now.radius,
                 pow(TUNE(shrink_r, 0.4), pow(5 / (double)history->dim, TUNE(shrink_dim, 0.3))));
        descent->now.radius *=
            pow(shrunk, row_succeeded(history, row) ? fmax(descent->now.confidence, 0.2) : 1);
    }
    descent->now.failed_steps = ratio > 0.1 ? 0 : descent->now.failed_steps + 1;
    descent->now.radius = fmin(descent->now.radius, sqrt((double)history->dim));
    descent->now.failures = 0.8 * descent->now.failures + !row_succeeded(history, row);
    if (gain > 2 * descent->now.last_gain && gain > 0)
        descent->now.idle_steps = 0;
    if (gain > 0)
        descent->now.last_gain = gain;
    descent->now.probes_since_step = 0;
}

static void absorb(struct model_descent *descent, const struct history *history,
                   const struct batch *batch, double noise) {
    size_t best = descent->near.centre, failed = 0;
    /* Under noise the model knows better than one sample: it takes its steps and distrusts luck. */
    double most = (descent->now.predicted > 0 ? -2.5 : 4) * noise;
    for (size_t i = 0; i < batch->count; i++) {
        size_t row = batch->rows[i];
        double gain = gain_at(descent, history, row);
        neighbourhood_add(&descent->near, history, row);
        failed += !row_succeeded(history, row);
        /* A probe may cross a constraint that has no penalty yet. */
        if (gain > most &&
            (descent->now.predicted > 0 ||
             history->violations[row] <= history->violations[descent->near.centre])) {
            most = gain;
            best = row;
        }
    }
    if (descent->now.predicted > 0 && batch->count)
        judge_step(descent, history, batch->rows[0], noise);
    else if (batch->count && failed == batch->count)
        descent->now.failures += 0.5;
    if (descent->now.polled && best != descent->near.centre)
        descent->now.polled = descent->now.idle_steps = 0;
    descent->near.centre = best;
    descent->now.predicted = 0;
}

/* In a smooth basin the curvature settles. At a kink or in noise it grows as the steps shrink. */
static bool turned_rough(struct model_descent *descent, const struct local_model *model) {
    double unit = descent->near.fitted.unit, size = 0;
    size_t dim = model->dim;
    for (size_t i = 0; i < dim; i++)
        size += fabs(model->curvatures[i]) * descent->near.metric[i * dim + i] / (unit * unit);
    if (model->n_residuals)
        size += descent->near.fitted.signal * (double)dim;
    if (descent->now.curvature_unit == 0 || unit > descent->now.curvature_unit) {
        descent->now.curvature = size;
        descent->now.curvature_unit = unit;
    } else if (unit < descent->now.curvature_unit / 10) {
        bool grew = size > descent->now.curvature *
                               pow(descent->now.curvature_unit / unit, TUNE(rough_power, 0.6));
        descent->now.rough_marks = grew ? descent->now.rough_marks + 1 : 0;
        descent->now.curvature = size;
        descent->now.curvature_unit = unit;
    }
    return descent->now.rough_marks >= TUNE(rough_marks, 2) || unit < 1e-12;
}

/* Before a point counts as an optimum, each parameter with steps tries both neighbours. */
static enum verdict finish(struct model_descent *descent, struct search_core *core,
                           struct batch *batch) {
    const double *centre = history_point(&core->history, descent->near.centre);
    for (size_t i = 0; i < core->problem.dim && !descent->now.polled; i++)
        for (int side = -1; side <= 1 && core->problem.axes[i].step > 0; side += 2) {
            double *point = batch_add(batch);
            vector_copy(core->problem.dim, point, centre);
            point[i] = domain_neighbour(&core->problem.axes[i], centre[i], side);
            descent->now.radius = fmax(descent->now.radius, fabs(point[i] - centre[i]));
        }
    descent->now.polled = true;
    return batch->count ? VERDICT_GO_ON : VERDICT_CONVERGED;
}

static double probe_share(const struct local_model *model) {
    size_t dim = model->dim;
    return (model->n_residuals ? TUNE(probe_ls, 0.55) : TUNE(probe, 0.9)) /
           pow((double)dim, TUNE(probe_power, 0.5));
}

static bool plan_probes(struct model_descent *descent, struct model_tools *tools, double length,
                        struct batch *batch) {
    struct search_core *core = tools->model.core;
    size_t dim = core->problem.dim, known = tools->model.gp.count;
    size_t most =
        known < dim
            ? dim - known
            : (size_t)ceil(fmax(TUNE(batch, 0.1) * (double)dim,
                                TUNE(batch_wide, 0.5) *
                                    fmin((double)dim, (double)core->problem.in_flight - 1)));
    slope_probes_choose(&tools->probes, core, history_point(&core->history, descent->near.centre),
                        length, TUNE(teach, 2.5) * length * length, most, batch);
    descent->now.probes_since_step += (int32_t)batch->count;
    return batch->count > 0;
}

static bool prefers_step(const struct model_descent *descent, const struct model_tools *tools,
                         double hidden) {
    const struct history *history = &tools->model.core->history;
    if (tools->model.gp.count < history->dim)
        return false;
    double boldness = tools->model.n_residuals ? TUNE(bold_ls, 2.2) : TUNE(bold, 2.3);
    if (descent->now.probes_since_step == 0)
        boldness *=
            descent->now.ratio > 0.1
                ? (tools->model.n_residuals ? TUNE(bold_good_ls, 100) : TUNE(bold_good, 2.5))
                : (tools->model.n_residuals ? TUNE(bold_bad_ls, 1) : TUNE(bold_bad, 2));
    if (descent->now.probes_since_step < TUNE(fail_probes, 0.5) * (double)history->dim)
        boldness *= pow(TUNE(bold_fail, 0.7), descent->now.failed_steps);
    return boldness * tools->step.gain > hidden;
}

enum verdict model_descent_advance(struct model_descent *descent, struct model_tools *tools,
                                   double precision, double noise, struct batch *batch) {
    struct search_core *core = tools->model.core;
    const struct history *history = &core->history;
    struct neighbourhood *near = &descent->near;
    struct model_step *step = &tools->step;
    size_t dim = history->dim;
    double answered = fmax((double)batch->count, 1);
    absorb(descent, history, batch, noise);
    batch_begin(batch, STAGE_MODEL);
    if (descent->now.failures > 2.4)
        return VERDICT_BLOCKED;
    bool feasible = history->violations[near->centre] == 0;
    double cost = -history->rewards[near->centre];
    if (descent->now.polled || (tools->model.n_residuals && feasible && cost < precision))
        return finish(descent, core, batch);
    near->fitted.creeping =
        descent->now.last_gain > 0 && descent->now.last_gain < TUNE(creep, 0.15) * cost;
    if (!local_model_fit(&tools->model, near, noise)) {
        if (tools->model.gp.count || descent->now.probes_since_step++ > 2)
            return VERDICT_ROUGH;
        slope_probes_all(core, near->centre, probe_share(&tools->model) * descent->now.radius,
                         batch);
        return VERDICT_GO_ON;
    }
    model_step_find(step, &tools->model, near, descent->penalties, descent->now.radius, precision);
    double hidden =
        slope_probes_assess(&tools->probes, &tools->model, near, step, descent->now.radius);
    if (tools->model.n_residuals)
        hidden = fmin(hidden, cost);
    double expected = fmax(step->gain, 0) + hidden;
    expected = fmax(expected, warp_gain(&near->fitted.warp, cost, expected));
    if (noise == 0)
        expected =
            forecast_correct(&descent->now.forecasts, dim, (struct forecast){cost, expected});
    bool informed = taylor_gp_freedom(&tools->model.gp) >= (step->length > 0 ? 1 : -1);
    descent->now.remaining = step->on_edge || !informed
                                 ? INFINITY
                                 : fmax(expected, TUNE(rem_last, 0.5) * descent->now.last_gain) *
                                       (noise > 0 ? TUNE(noisy_hope, 5) : 1);
    forecast_note_milestone(&descent->now.forecasts,
                            (struct forecast){cost, descent->now.remaining});
    if (TUNE(trace, 0) > 1)
        TRACE("n=%zu f=%.9g gain=%.2g hid=%.2g len=%.2g R=%.2g unit=%.2g L=%.2g ratio=%.2f edge=%d "
              "warp=%.3g,%.2f curv=%.2g..%.2g rough=%d viol=%.2g\n",
              history->count, cost, step->gain, hidden, step->length, descent->now.radius,
              near->fitted.unit, near->fitted.smoothness, descent->now.ratio, step->on_edge,
              near->fitted.warp.pole, near->fitted.warp.order,
              tools->model.curvatures[0] / pow(near->fitted.unit, 2),
              tools->model.curvatures[dim - 1] / pow(near->fitted.unit, 2),
              descent->now.rough_marks, history->violations[near->centre]);
    if ((informed && turned_rough(descent, &tools->model)) || !(descent->now.radius > 1e-13))
        return VERDICT_ROUGH;
    bool negligible = expected < precision && feasible;
    if (negligible && informed &&
        (!step->on_edge || descent->now.idle_steps >= 2 || !(step->gain > 0)) &&
        (descent->now.last_gain < TUNE(last_gain, 1e3) * precision ||
         !(step->gain > 1e-6 * precision) || descent->now.idle_steps))
        return descent->now.rough_marks ||
                       (step->on_edge && step->gain > 1e3 * descent->now.radius * precision)
                   ? VERDICT_ROUGH
                   : finish(descent, core, batch);

    /* The distance to the optimum, with what the uncertain slope may add. */
    double unit = near->fitted.unit,
           curvature = fabs(tools->model.curvatures[dim / 2]) + step->damping;
    double reach = fmin(descent->now.radius,
                        hypot(step->length, unit * sqrt(2 * hidden / (curvature + 1e-300))));
    /* A finer scale sees ripples that this one averages out, so it is entered slowly. */
    reach = fmax(
        reach, unit * pow(TUNE(unit_drop, 0.01), pow(answered / (double)dim, TUNE(drop_power, 1))));
    reach = fmin(reach, descent->now.radius * TUNE(reach_cap, 1));
    double length = probe_share(&tools->model) * reach / unit;
    if (noise > 0) {
        /* A probe must rise well above the noise. */
        double least = fmin(
            sqrt(TUNE(noise_rise, 30) * noise / (fabs(tools->model.curvatures[dim / 2]) + 1e-300)) *
                unit,
            0.25);
        length = fmax(length, least / unit);
        reach = fmax(reach, least);
        descent->now.radius = fmax(descent->now.radius, fmin(least, 2 * descent->now.radius));
    }
    bool stepping = (negligible && step->gain > 0) ||
                    (prefers_step(descent, tools, hidden) && step->gain > 0.2 * noise) ||
                    descent->now.probes_since_step > 2 * (int32_t)dim ||
                    !plan_probes(descent, tools, length, batch);
    if (stepping && step->gain > 0) {
        vector_copy(dim, batch_add(batch), step->point);
        descent->now.predicted = step->gain;
        descent->now.confidence = step->gain / (step->gain + TUNE(excuse, 0.25) * hidden);
        descent->now.step_length = step->length;
        descent->now.idle_steps += negligible;
        double share = tools->model.n_residuals && !near->fitted.creeping ? TUNE(escort_ls, 0.05)
                                                                          : TUNE(escort, 0.4);
        size_t escort =
            negligible ? 0
                       : (size_t)(share * fmin((double)dim, (double)core->problem.in_flight - 1));
        slope_probes_choose(&tools->probes, core, step->point, length * TUNE(escort_len, 0.3), 0,
                            escort + 1, batch);
    } else if (stepping) {
        descent->now.radius /= 2;
        descent->now.probes_since_step = 0;
    }
    local_model_learn_metric(&tools->model, near, answered);
    near->fitted.unit = reach;
    return VERDICT_GO_ON;
}
