#include "master/search/follow/corrector.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/follow/differences.h"

enum task { TASK_NONE, TASK_FIRST_MODEL, TASK_PROBE, TASK_STEP };

/* How near to the optimum, in the cube and for each parameter, counts as close. */
static const double close_distance = 4e-4;
/* Slack may cost this many times the softest curvature times that distance squared. */
static const double slack_allowance = 2;
/* The least share by which an inherited model is taken to err, at first and when polishing. */
static const double least_errors[] = {0.05, 0.3};
/* It solves to this share of the tolerance. */
static const double tolerance_share = 0.5;
/* Residuals fall fast while a step is to remove this share of their squares. */
static const double fast_fall = 0.3;
/* The usual rules of a trust region. */
static const double poor_step = 0.1, good_step = 0.5, shrinking = 0.4, growth = 2;
/* A longer step needs a new proof that it has ended at a minimum. */
static const double short_step = 0.01;
static const double widest_radius = 0.5, narrowest_radius = 1e-9;
/* It gives up after this many evaluations for each parameter and two more, or misses in a row. */
enum { PATIENCE = 12, MOST_MISSES = 6 };
/* Misses after which secant slopes are measured afresh; how often a fit's B is measured. */
enum { SECANT_MISSES = 2, MOST_BENDS = 3 };

void corrector_init(struct corrector *corrector, const struct search_core *core) {
    *corrector = (struct corrector){.centre = NO_ROW, .estimate = NEW(double, core->problem.dim)};
    quadratic_init(&corrector->model, core);
}

void corrector_free(struct corrector *corrector) {
    quadratic_free(&corrector->model);
    free(corrector->estimate);
}

void corrector_inherit(struct corrector *corrector, const struct corrector *neighbour) {
    struct quadratic *model = &corrector->model;
    if (!neighbour->now.known || neighbour->model.n_costs != model->n_costs ||
        neighbour->model.n_outputs != model->n_outputs)
        return;
    vector_copy(model->size, model->jacobian, neighbour->model.jacobian);
    corrector->now.known = true;
    corrector->now.weighed_cost = neighbour->now.weighed_cost;
}

void corrector_start(struct corrector *corrector, size_t row, double radius) {
    struct quadratic *model = &corrector->model;
    corrector->centre = row;
    vector_copy(model->dim, corrector->estimate, history_point(&model->core->history, row));
    vector_fill(model->dim, model->drift, 0);
    corrector->now.radius = radius;
    corrector->now.measured = corrector->now.confirmed = false;
    corrector->now.moved = true;
    corrector->now.evaluations = corrector->now.misses = 0;
}

static double cost_at(const struct corrector *corrector, size_t row) {
    return -corrector->model.core->history.rewards[row];
}

static bool falls_fast(const struct corrector *corrector, double gain) {
    return quadratic_is_fit(&corrector->model) &&
           gain > fast_fall * cost_at(corrector, corrector->centre);
}

/* The Lagrangian judges a step along a curved constraint fairly, where a penalty would not. */
static bool is_improvement(const struct corrector *corrector, size_t row, double progress) {
    const struct history *history = &corrector->model.core->history;
    return history_better(history, row, corrector->centre) ||
           (progress > 0 && excess_sum(history->n_constraints, corrector->model.multipliers) > 0);
}

/* A fit's B is weighted by its residuals, so it shrinks with them (Dennis, Gay and Welsch 1981). */
static void size_curvature(struct corrector *corrector) {
    struct quadratic *model = &corrector->model;
    double cost = cost_at(corrector, corrector->centre);
    if (!quadratic_is_fit(model) || !(cost < corrector->now.weighed_cost) ||
        excess_sum(model->core->history.n_constraints, model->multipliers) > 0)
        return;
    for (size_t i = 0; i < model->dim * model->dim; i++)
        model->curvature[i] *= sqrt(cost / corrector->now.weighed_cost);
    corrector->now.weighed_cost = cost;
}

static void take_step(struct corrector *corrector, size_t row) {
    struct quadratic *model = &corrector->model;
    size_t centre = corrector->centre;
    bool succeeded = row_succeeded(&model->core->history, row) && row != centre;
    double progress = succeeded
                          ? quadratic_lagrangian(model, centre) - quadratic_lagrangian(model, row)
                          : -INFINITY;
    double ratio = progress / fmax(corrector->now.progress, 1e-300);
    bool accepted = succeeded && is_improvement(corrector, row, progress);
    /* Where fresh slopes mislead, the residuals' own curvature may be what stops their fall. */
    corrector->now.bent |= corrector->now.measured && !corrector->now.moved && ratio < poor_step &&
                           !core_is_underdetermined(model->core);
    bool secant = succeeded && quadratic_is_fit(model) && !corrector->now.bent &&
                  (falls_fast(corrector, corrector->now.gain) || !accepted);
    if (secant) {
        quadratic_learn_change(model, centre, row, NULL, 0);
        vector_fill(model->dim, model->drift, 0);
        corrector->now.measured = false;
    } else if (succeeded && !corrector->now.moved &&
               corrector->now.progress > corrector->now.tolerance) {
        quadratic_learn_value(model, centre, row, corrector->now.progress);
    }
    if (accepted && corrector->now.measured) {
        vector_add(model->dim, model->drift, 1, history_point(&model->core->history, row));
        vector_add(model->dim, model->drift, -1, history_point(&model->core->history, centre));
    }
    if (!accepted)
        corrector->now.radius =
            (secant && !corrector->now.misses ? 1 : shrinking) * corrector->now.length;
    else if (ratio > good_step)
        corrector->now.radius =
            fmin(fmax(corrector->now.radius, growth * corrector->now.length), widest_radius);
    corrector->now.misses =
        accepted && (ratio > poor_step || !secant) ? 0 : corrector->now.misses + 1;
    if (!accepted)
        return;
    if (corrector->now.progress > corrector->now.tolerance)
        corrector->now.error = fmin(fabs(1 - ratio), 1);
    corrector->now.gained += fabs(corrector->now.progress);
    corrector->now.moved = true;
    corrector->now.confirmed &= corrector->now.length < short_step;
    corrector->centre = row;
    size_curvature(corrector);
}

/* False if they leave it nothing to go on. */
static bool take_differences(struct corrector *corrector, const struct batch *batch) {
    struct quadratic *model = &corrector->model;
    size_t centre = corrector->centre;
    bool first = corrector->now.task == TASK_FIRST_MODEL;
    bool denied = !first && corrector->now.polishing &&
                  differences_deny_minimum(model, centre, corrector->now.tolerance, batch);
    bool whole = first && !quadratic_is_fit(model) ? differences_take_stencil(model, centre, batch)
                                                   : differences_take_probes(model, centre, batch);
    corrector->now.known |= whole;
    corrector->now.measured = true;
    corrector->now.moved = false;
    corrector->now.misses = 0;
    corrector->now.bent = false;
    corrector->now.weighed_cost = cost_at(corrector, centre);
    corrector->now.gained = whole ? 0 : INFINITY;
    if (first)
        return whole;
    corrector->now.confirmed |= corrector->now.polishing && whole && batch->count > model->dim;
    return !denied;
}

/* What the model's errors may hide: a distance, and a gain. */
struct doubt {
    double length, gain;
};

/* With a relative error of J, residuals r mislead a step by about that of |r| / sqrt(B). */
static struct doubt doubt_of(const struct corrector *corrector, const struct quadratic_step *step) {
    const struct quadratic *model = &corrector->model;
    double least = least_errors[corrector->now.polishing != 0];
    double error = fmax(corrector->now.error, least);
    struct doubt doubt = {INFINITY, INFINITY};
    if (corrector->now.measured && isfinite(corrector->now.gained))
        doubt = (struct doubt){error * vector_length(model->dim, model->drift),
                               error * error * corrector->now.gained};
    if (!quadratic_is_fit(model))
        return doubt;
    double cost = cost_at(corrector, corrector->centre);
    return (struct doubt){fmin(doubt.length, least * sqrt(2 * cost / step->softest)),
                          fmin(doubt.gain, least * least * cost)};
}

/* The cost rises with the slack of a constraint, and not with its square, so that counts apart. */
static bool is_close(const struct quadratic *model, const struct quadratic_step *step,
                     struct doubt doubt) {
    double distance = close_distance * sqrt((double)model->dim);
    return step->length + doubt.length < distance &&
           fabs(step->gain - step->progress) <
               slack_allowance * step->softest * distance * distance;
}

static enum correction judge(const struct corrector *corrector, const struct quadratic_step *step,
                             struct doubt doubt) {
    const struct quadratic *model = &corrector->model;
    double aim = tolerance_share * step->tolerance;
    if (model->core->history.violations[corrector->centre] > 0)
        return CORRECTION_GOES_ON;
    if (quadratic_is_fit(model) && cost_at(corrector, corrector->centre) < aim)
        return CORRECTION_CONVERGED;
    if (step->on_edge && fabs(step->gain) > aim * corrector->now.radius)
        return CORRECTION_GOES_ON;
    if (!corrector->now.polishing)
        return is_close(model, step, doubt) ? CORRECTION_CLOSE : CORRECTION_GOES_ON;
    return corrector->now.confirmed && corrector->now.measured &&
                   fabs(step->gain) + doubt.gain < aim
               ? CORRECTION_CONVERGED
               : CORRECTION_GOES_ON;
}

static bool prefers_step(const struct corrector *corrector, const struct quadratic_step *step,
                         struct doubt doubt) {
    const struct quadratic *model = &corrector->model;
    if (!corrector->now.measured && !quadratic_is_fit(model))
        return false;
    if (corrector->now.bent && quadratic_is_fit(model) && corrector->now.misses == 1 &&
        corrector->now.bends < MOST_BENDS)
        return false;
    if (corrector->now.moved &&
        corrector->now.misses >= (corrector->now.measured ? 1 : SECANT_MISSES))
        return false;
    if (model->core->history.violations[corrector->centre] > 0 || falls_fast(corrector, step->gain))
        return true;
    if (corrector->now.polishing && !corrector->now.confirmed)
        return false;
    return step->gain > (corrector->now.moved ? doubt.gain : 0) &&
           step->gain > tolerance_share * step->tolerance / 2;
}

static enum correction plan(struct corrector *corrector, struct batch *batch) {
    struct quadratic *model = &corrector->model;
    struct quadratic_step step = {.point = corrector->estimate};
    bool solved = quadratic_step(model, corrector->centre, corrector->now.radius, &step);
    if (!solved && !quadratic_step(model, corrector->centre, widest_radius, &step))
        return CORRECTION_FAILED;
    corrector->now.tolerance = step.tolerance;
    struct doubt doubt = doubt_of(corrector, &step);
    enum correction verdict = judge(corrector, &step, doubt);
    if (verdict != CORRECTION_GOES_ON)
        return verdict;
    bool steps = prefers_step(corrector, &step, doubt);
    double effort =
        corrector->now.effort > 0 && !corrector->now.polishing ? corrector->now.effort : PATIENCE;
    if (corrector->now.evaluations >= (effort + (steps ? 2 : 0)) * (double)(model->dim + 2) ||
        corrector->now.misses > MOST_MISSES || !(corrector->now.radius > narrowest_radius))
        return CORRECTION_FAILED;
    if (steps) {
        corrector->now.task = TASK_STEP;
        corrector->now.progress = step.progress;
        corrector->now.gain = step.gain;
        corrector->now.length = step.length;
        vector_copy(model->dim, batch_add(batch), step.point);
    } else {
        corrector->now.task = TASK_PROBE;
        bool confirms = corrector->now.polishing && !corrector->now.confirmed &&
                        !falls_fast(corrector, step.gain);
        bool both_ways = confirms || (corrector->now.bent && quadratic_is_fit(model));
        differences_plan_probes(model, corrector->centre, step.tolerance, both_ways, batch);
        corrector->now.bends += corrector->now.bent;
    }
    corrector->now.evaluations += (uint32_t)batch->count;
    return CORRECTION_GOES_ON;
}

enum correction corrector_advance(struct corrector *corrector, struct batch *batch) {
    bool sound = true;
    if (batch->count && corrector->now.task == TASK_STEP)
        take_step(corrector, batch->rows[0]);
    else if (batch->count && corrector->now.task != TASK_NONE)
        sound = take_differences(corrector, batch);
    corrector->now.task = TASK_NONE;
    batch_begin(batch, STAGE_FOLLOW);
    if (!sound)
        return CORRECTION_FAILED;
    if (corrector->now.known)
        return plan(corrector, batch);
    corrector->now.task = TASK_FIRST_MODEL;
    if (quadratic_is_fit(&corrector->model))
        differences_plan_probes(&corrector->model, corrector->centre, INFINITY, false, batch);
    else
        differences_plan_stencil(&corrector->model, corrector->centre, batch);
    return CORRECTION_GOES_ON;
}

void corrector_transfer(struct corrector *corrector, struct codec *codec) {
    struct quadratic *model = &corrector->model;
    codec_doubles(codec, model->jacobian, model->size);
    codec_doubles(codec, corrector->estimate, model->dim);
    codec_optional_index(codec, &corrector->centre, model->core->history.count);
    CODEC_VALUE(codec, corrector->now);
}
