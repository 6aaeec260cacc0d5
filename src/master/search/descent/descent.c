#include "master/search/descent/descent.h"

#include "common/base/memory.h"
#include "master/search/basins/regions.h"
#include "master/search/core/device.h"
#include "master/search/core/noise.h"
#include "master/search/descent/arrival.h"
#include "master/search/descent/heading.h"
#include "master/search/local/line_test.h"
#include "master/search/numerics/linalg.h"

enum { MOST_NEIGHBOURS = 96 };

/* How many times its forecast a descent may gain before it counts as hopeless. */
static const double model_hope = 4;
static const double policy_hope = 3;
/* Gaps below these shares of the span get the benefit of the doubt. */
static const double model_near_miss = 0.5;
static const double policy_near_miss = 0.01;
/* A policy looks for smoothness each time it has narrowed by this factor. */
static const double handover_interval = 0.2;

static struct basin *basin_of(const struct descent *descent, const struct atlas *atlas) {
    return &atlas->basins[descent->basin];
}

static double precision_of(const struct descent *descent, const struct atlas *atlas) {
    bool again = basin_of(descent, atlas)->is.resumes && atlas->seen.noise == 0;
    return (again ? 0.02 : 0.2) * atlas_scale(atlas).tolerance;
}

/* `covariance` gives the metric its shape, and may be NULL. */
static void begin_model(struct descent *descent, const struct atlas *atlas, double radius,
                        const double *covariance) {
    const struct history *history = &atlas->core->history;
    struct neighbourhood *near = &descent->model.near;
    model_descent_free(&descent->model);
    /* Short probes would measure only the noise. */
    if (atlas->seen.noise > 0.001 * atlas_scale(atlas).span)
        radius = fmax(radius, 0.05 * sqrt((double)history->dim));
    model_descent_init(&descent->model, history, descent->best, radius);
    if (covariance)
        neighbourhood_shape(near, history->dim, covariance);
    if (atlas->seen.descents)
        near->fitted.smoothness =
            exp(0.35 * log(near->fitted.smoothness) + 0.65 * atlas->seen.smoothness);
    struct row_match matches[MOST_NEIGHBOURS];
    size_t most = (size_t)fmin(MOST_NEIGHBOURS, 3 * (double)history->dim + 1);
    size_t count = row_tree_nearest(
        &atlas->landmarks, row_query_near(history_point(history, descent->best)), most, matches);
    for (size_t i = 0; i < count && matches[i].distance2 < 1.2 * radius * radius; i++)
        neighbourhood_add(near, history, matches[i].row);
    descent->modelling = true;
    descent->phase = PHASE_MODEL;
    batch_begin(&descent->batch, STAGE_MODEL);
}

static void draw_generation(struct descent *descent, struct search_core *core) {
    descent->modelling = false;
    descent->phase = PHASE_POLICY;
    policy_descent_draw(&descent->policy, core, &descent->batch);
}

static void begin(struct descent *descent, struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    const struct descent_plan *plan = &descent->plan;
    double spread = descent_spread(descent);
    if (descent->basin == NO_BASIN)
        descent->basin = atlas_add_basin(atlas, descent->best, spread);
    struct basin *basin = basin_of(descent, atlas);
    const double *shape = plan->like == NO_BASIN ? NULL : atlas->basins[plan->like].covariance;
    basin->is.state = BASIN_ACTIVE;
    if (!plan->population && device_on(atlas->core, DEVICE_MODEL)) {
        begin_model(descent, atlas, plan->radius, shape);
        /* If it was paused, that was on this forecast. */
        forecast_note_milestone(&descent->model.now.forecasts,
                                (struct forecast){-basin->is.reward, basin->is.remaining});
        return;
    }
    policy_descent_init(&descent->policy, history->dim, history_point(history, descent->best),
                        spread, shape, plan->population);
    descent->has_policy = true;
    descent->now.handover_spread = handover_interval * spread;
    draw_generation(descent, atlas->core);
}

static void conclude(struct descent *descent, struct atlas *atlas, enum basin_state ending) {
    descent->phase = PHASE_DONE;
    descent->ending = ending;
    if (descent->basin != NO_BASIN)
        atlas_settle(atlas, descent->basin, ending);
}

static void follow_arrival(struct descent *descent, struct atlas *atlas, bool testing) {
    descent->phase = PHASE_ARRIVAL;
    if (!testing)
        conclude(descent, atlas, (enum basin_state)descent->ending);
}

/* Where it takes the optimum to be, which under noise is not its best sample. */
static const double *centre_of(const struct descent *descent, const struct history *history) {
    return descent->modelling ? history_point(history, descent->model.near.centre)
                              : descent->policy.cma.mean;
}

static void stop(struct descent *descent, struct atlas *atlas, enum basin_state ending) {
    struct basin *basin = basin_of(descent, atlas);
    const struct descent_plan *plan = &descent->plan;
    size_t dim = descent->batch.dim;
    descent->ending = ending;
    if (plan->shift > 0 && !regions_judge_shift(atlas, plan->like, plan->shift, descent->basin,
                                                ending == BASIN_CONVERGED))
        ending = BASIN_MERGED;
    if (ending == BASIN_BLOCKED || ending == BASIN_MERGED) {
        conclude(descent, atlas, ending);
        return;
    }
    basin->covariance = memory_resize(basin->covariance, dim * dim, sizeof(double));
    descent_covariance(descent, basin->covariance);
    basin->is.population = descent->modelling ? 0 : descent->policy.population;
    basin->is.remaining =
        descent->modelling ? descent->model.now.remaining : descent->policy.now.remaining;
    if (atlas->seen.noise > 0 && ending != BASIN_ROUGH &&
        basin->is.reward >= atlas_scale(atlas).wanted) {
        noise_plan_repeats(atlas->core, centre_of(descent, &atlas->core->history), &descent->batch);
        descent->phase = PHASE_REPEAT;
    } else {
        follow_arrival(descent, atlas, arrival_begin(descent, atlas));
    }
}

static void swap_batches(struct descent *descent) {
    struct batch kept = descent->batch;
    descent->batch = descent->waiting;
    descent->waiting = kept;
}

static bool test_heading(struct descent *descent, const struct descent_context *context) {
    if (!heading_choose_test(descent, context))
        return false;
    swap_batches(descent);
    batch_begin(&descent->batch, STAGE_PROBE);
    descent->phase = PHASE_HEADING;
    return true;
}

static void follow_heading(struct descent *descent, struct atlas *atlas) {
    if (descent->batch.count && descent->batch.rows[0] != NO_ROW)
        row_tree_add(&atlas->landmarks, descent->batch.rows[0], 0);
    enum valley_result result = valley_test_advance(&descent->valley, atlas->core, &descent->batch);
    if (result == VALLEY_NONE) {
        conclude(descent, atlas, BASIN_MERGED);
    } else if (result == VALLEY_FOUND && descent->basin == NO_BASIN) {
        begin(descent, atlas);
    } else if (result == VALLEY_FOUND) {
        swap_batches(descent);
        descent->phase = descent->modelling ? PHASE_MODEL : PHASE_POLICY;
        basin_of(descent, atlas)->is.separate = true;
    }
}

static bool is_hopeless(const struct descent *descent, const struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    struct reward_scale scale = atlas_scale(atlas);
    double gap = scale.wanted - history->rewards[descent->best];
    if (!device_on(atlas->core, DEVICE_PAUSE) || history->violations[descent->best] > 0 ||
        !(gap > 0))
        return false;
    /* With many parameters the model may not know the softest directions yet, so its pace counts
     * too. */
    double pace = history->rewards[descent->best] - descent->now.earlier_reward;
    if (descent->modelling && history->dim > 3 &&
        gap < fmin(0.15 * ((double)history->dim - 3) * pace, 0.05 * scale.span))
        return false;
    double hope = descent->modelling
                      ? model_hope * exp(atlas->seen.optimism) * descent->model.now.remaining
                      : policy_hope * descent->policy.now.remaining;
    double near_miss = (descent->modelling ? model_near_miss : policy_near_miss) * scale.span;
    return gap > descent->plan.hope * hope * pow(1 + near_miss / gap, 0.7);
}

/* The checks between two batches of a descent that could go on. */
static void review(struct descent *descent, const struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    const struct search_problem *problem = &atlas->core->problem;
    /* No one basin may use up the budget before others have been tried. */
    double turn = fmax((double)problem->budget / 8, 30 * (double)problem->dim);
    if ((double)descent->now.evaluations > turn || is_hopeless(descent, atlas) ||
        noise_needs_the_rest(atlas))
        stop(descent, atlas, BASIN_PAUSED);
    else
        test_heading(descent, context);
}

static void end_model(struct descent *descent, struct atlas *atlas, bool smooth) {
    descent->now.met_roughness |= !smooth;
    if (smooth) {
        double excess = log(forecast_worst_excess(&descent->model.now.forecasts,
                                                  -basin_of(descent, atlas)->is.reward,
                                                  1e-3 * atlas_scale(atlas).span));
        atlas->seen.optimism +=
            (excess > atlas->seen.optimism ? 0.6 : 0.15) * (excess - atlas->seen.optimism);
    }
    if (!smooth && descent->has_policy)
        draw_generation(descent, atlas->core);
    else
        stop(descent, atlas, smooth ? BASIN_CONVERGED : BASIN_ROUGH);
}

/* Along a draw from its covariance, of this many times the usual length. */
static void plan_line(struct descent *descent, struct search_core *core, double stretch) {
    size_t dim = descent->batch.dim;
    double *move = NEW(double, (dim + 1) * dim), *covariance = move + dim;
    descent_covariance(descent, covariance);
    matrix_draw(dim, covariance, &core->rng, move);
    for (size_t i = 0; i < dim; i++)
        move[i] *= stretch;
    line_test_plan(&core->problem, centre_of(descent, &core->history), move, &descent->batch);
    free(move);
}

static void follow_model(struct descent *descent, struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    enum verdict verdict =
        model_descent_advance(&descent->model, &context->tools, precision_of(descent, atlas),
                              atlas->seen.noise, &descent->batch);
    if (verdict == VERDICT_GO_ON) {
        review(descent, context);
    } else if (verdict == VERDICT_BLOCKED) {
        stop(descent, atlas, BASIN_BLOCKED);
    } else if (verdict == VERDICT_DOUBTFUL &&
               basin_of(descent, atlas)->is.reward >= atlas_scale(atlas).wanted) {
        plan_line(descent, atlas->core, descent->model.now.telling_length);
        descent->phase = PHASE_CONFIRM;
    } else {
        end_model(descent, atlas, verdict != VERDICT_ROUGH);
    }
}

/* Dividing the shortfall by a power of the distance to the known optima flattens their funnels,
 * so that the policy drifts to what they do not explain. NULL once it has picked its place. */
static double *deflate(const struct descent *descent, const struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    const struct batch *batch = &descent->batch;
    double generations = (double)descent->policy.cma.generation;
    if (descent->plan.deflation == 0 || !device_on(atlas->core, DEVICE_SINKS) ||
        generations > 2.2 * (double)history->dim + 5)
        return NULL;
    struct reward_scale scale = atlas_scale(atlas);
    double *scores = NEW(double, batch->count);
    for (size_t k = 0; k < batch->count; k++)
        if (row_succeeded(history, batch->rows[k]))
            scores[k] =
                (history->rewards[batch->rows[k]] - scale.best) /
                pow(sinks_distance(&atlas->sinks, history, history_point(history, batch->rows[k])),
                    descent->plan.deflation);
    return scores;
}

static void follow_policy(struct descent *descent, const struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    double *scores = deflate(descent, atlas);
    enum verdict verdict =
        policy_descent_absorb(&descent->policy, &atlas->core->history, &descent->batch, scores,
                              precision_of(descent, atlas), atlas->seen.noise);
    free(scores);
    if (verdict == VERDICT_CONVERGED) {
        stop(descent, atlas, BASIN_CONVERGED);
    } else if (verdict != VERDICT_GO_ON) {
        stop(descent, atlas, verdict == VERDICT_BLOCKED ? BASIN_BLOCKED : BASIN_PAUSED);
    } else if (descent_spread(descent) < descent->now.handover_spread && atlas->seen.noise == 0 &&
               device_on(atlas->core, DEVICE_MODEL)) {
        descent->now.handover_spread = handover_interval * descent_spread(descent);
        plan_line(descent, atlas->core, 1);
        descent->phase = PHASE_HANDOVER;
    } else {
        draw_generation(descent, atlas->core);
        review(descent, context);
    }
}

static void follow_handover(struct descent *descent, struct atlas *atlas) {
    size_t dim = descent->batch.dim;
    if (!line_test_passes(&atlas->core->history, &descent->batch, 0.05, 0)) {
        draw_generation(descent, atlas->core);
        return;
    }
    /* Should the model fail, the next try can wait. */
    descent->now.handover_spread /= 10;
    begin_model(descent, atlas, 2 * descent_spread(descent) * sqrt((double)dim),
                descent->policy.cma.shape);
}

static void follow_start(struct descent *descent, const struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    if (descent->phase == PHASE_NEW && descent->plan.shift > 0) {
        regions_plan_shift(atlas, descent->plan.like, descent->plan.shift, &descent->batch);
        descent->phase = PHASE_SHIFT;
        return;
    }
    if (descent->phase == PHASE_SHIFT)
        descent->best = descent->batch.rows[0];
    if (!row_succeeded(&atlas->core->history, descent->best))
        conclude(descent, atlas, BASIN_BLOCKED);
    else if (descent->plan.haste < 1 || !test_heading(descent, context))
        begin(descent, atlas);
}

/* Keeps its basin up to date with a batch of its own samples. */
static void note_results(struct descent *descent, struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    struct basin *basin = basin_of(descent, atlas);
    for (size_t i = 0; i < descent->batch.count; i++) {
        size_t row = descent->batch.rows[i];
        /* A new policy may leave its start behind, so it does not claim that sample. */
        bool leaving = descent->best == descent->plan.start && descent->phase == PHASE_POLICY &&
                       descent->plan.basin == NO_BASIN;
        if (row_succeeded(history, row) && (leaving || history_better(history, row, descent->best)))
            descent->best = row;
    }
    if (descent->modelling &&
        history_distance(history, descent->best, descent->marked) > descent->plan.radius / 4) {
        descent->marked = descent->best;
        row_tree_add(&atlas->landmarks, descent->best, 0);
    }
    basin->row = descent->best;
    basin->is.reward = history->rewards[descent->best];
    basin->is.repeats = 0;
    basin->is.spread = descent_spread(descent);
    descent->now.evaluations += descent->batch.count;
    if (descent->now.evaluations > descent->now.next_log) {
        descent->now.next_log = descent->now.evaluations * 3 / 2 + 2 * history->dim;
        descent->now.earlier_reward = descent->now.logged_reward;
        descent->now.logged_reward = basin->is.reward;
        atlas_log(atlas, descent->basin);
    }
}

void descent_advance(struct descent *descent, struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    do {
        switch (descent->phase) {
        case PHASE_MODEL:
            note_results(descent, atlas);
            follow_model(descent, context);
            break;
        case PHASE_POLICY:
            note_results(descent, atlas);
            follow_policy(descent, context);
            break;
        case PHASE_HANDOVER:
            note_results(descent, atlas);
            follow_handover(descent, atlas);
            break;
        case PHASE_HEADING:
            follow_heading(descent, atlas);
            break;
        case PHASE_CONFIRM:
            note_results(descent, atlas);
            end_model(descent, atlas,
                      line_test_passes(&atlas->core->history, &descent->batch, 0.3,
                                       precision_of(descent, atlas)));
            break;
        case PHASE_REPEAT:
            descent->best = noise_absorb_repeats(atlas, &descent->batch, basin_of(descent, atlas));
            basin_of(descent, atlas)->row = descent->best;
            follow_arrival(descent, atlas, arrival_begin(descent, atlas));
            break;
        case PHASE_ARRIVAL:
            follow_arrival(descent, atlas, arrival_advance(descent, atlas));
            break;
        default:
            follow_start(descent, context);
        }
    } while (descent->phase != PHASE_DONE && !descent->batch.count);
}
