#include "master/search/auto/descent.h"

#include "common/base/memory.h"
#include "master/search/auto/auto.h"
#include "master/search/auto/noise.h"
#include "master/search/auto/regions.h"
#include "master/search/auto/tune.h"
#include "master/search/numerics/linalg.h"

#include <lapacke.h>

enum { MOST_NEIGHBOURS = 128 };

struct descent *descent_create(size_t dim, struct descent_plan plan, size_t source) {
    struct descent *descent = NEW(struct descent, 1);
    *descent = (struct descent){.plan = plan,
                                .basin = plan.basin,
                                .best = plan.start,
                                .tested = NO_ROW,
                                .marked = plan.start,
                                .source = source,
                                .batch.dim = dim,
                                .waiting.dim = dim,
                                .now = {.absorbed_reward = -INFINITY, .tested_gap = INFINITY}};
    return descent;
}

void descent_destroy(struct descent *descent) {
    if (!descent)
        return;
    model_descent_free(&descent->model);
    policy_descent_free(&descent->policy);
    batch_free(&descent->batch);
    batch_free(&descent->waiting);
    free(descent);
}

static void invert(size_t dim, double *matrix) {
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)dim, matrix, (int)dim) ||
        LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', (int)dim, matrix, (int)dim))
        matrix_set_identity(dim, matrix, 1);
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < i; j++)
            matrix[i * dim + j] = matrix[j * dim + i];
}

static double spread_of(const struct descent *descent) {
    double root = sqrt((double)descent->batch.dim);
    if (descent->modelling)
        return descent->model.near.fitted.unit / root;
    return descent->has_policy ? cma_spread(&descent->policy.cma) : descent->plan.radius / root;
}

void descent_covariance(const struct descent *descent, double *covariance) {
    size_t dim = descent->batch.dim;
    if (descent->modelling) {
        vector_fill(dim * dim, covariance, 0);
        vector_add(dim * dim, covariance, pow(spread_of(descent), -2), descent->model.near.metric);
        invert(dim, covariance);
    } else if (descent->has_policy) {
        cma_covariance(&descent->policy.cma, covariance);
    } else {
        matrix_set_identity(dim, covariance, pow(spread_of(descent), 2));
    }
}

static double precision_of(const struct descent *descent, const struct atlas *atlas) {
    int resumes = atlas->basins[descent->basin].is.resumes;
    double precision = TUNE(precision, 0.2) * atlas_scale(atlas).tolerance;
    return resumes && atlas->seen.noise == 0 ? precision / 10 : precision;
}

/* `covariance` gives the metric its shape, and may be NULL. */
static void begin_model(struct descent *descent, const struct atlas *atlas, double radius,
                        const double *covariance) {
    const struct history *history = &atlas->core->history;
    struct neighbourhood *near = &descent->model.near;
    model_descent_free(&descent->model);
    model_descent_init(&descent->model, history, descent->best, radius);
    if (covariance) {
        vector_copy(history->dim * history->dim, near->metric, covariance);
        invert(history->dim, near->metric);
        neighbourhood_normalise(near, history->dim);
    }
    if (atlas->seen.descents)
        near->fitted.smoothness = exp(log(near->fitted.smoothness) * (1 - TUNE(inherit, 0.65)) +
                                      TUNE(inherit, 0.65) * atlas->seen.smoothness);
    struct row_match matches[MOST_NEIGHBOURS];
    struct row_query query = {.point = history_point(history, descent->best),
                              .better_than = NO_ROW};
    size_t count = row_tree_nearest(
        &atlas->landmarks, &query,
        (size_t)fmin(MOST_NEIGHBOURS, TUNE(borrow_n, 3) * (double)history->dim + 1), matches);
    for (size_t i = 0;
         i < count &&
         matches[i].distance2 <
             pow((history->n_residuals ? TUNE(borrow_ls, 1.1) : TUNE(borrow, 1.1)) * radius, 2);
         i++)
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
    double spread = spread_of(descent);
    if (descent->basin == NO_BASIN)
        descent->basin = atlas_add_basin(atlas, descent->best, spread);
    struct basin *basin = &atlas->basins[descent->basin];
    basin->is.state = BASIN_ACTIVE;
    size_t population = descent->plan.population;
    if (!population && device_on(atlas->core, DEVICE_MODEL)) {
        const double *shape = descent->plan.shift > 0
                                  ? atlas->basins[descent->plan.checked].covariance
                                  : basin->covariance;
        begin_model(descent, atlas, descent->plan.radius, shape);
        forecast_note_milestone(&descent->model.now.forecasts,
                                (struct forecast){-basin->is.reward, basin->is.remaining});
        return;
    }
    policy_descent_init(&descent->policy, history->dim, history_point(history, descent->best),
                        spread, basin->covariance,
                        population ? population : cma_default_population(history->dim));
    descent->has_policy = true;
    descent->now.line_spread = spread * TUNE(line_first, 0.2);
    draw_generation(descent, atlas->core);
}

static void swap_batches(struct descent *descent) {
    struct batch kept = descent->batch;
    descent->batch = descent->waiting;
    descent->waiting = kept;
}

static void begin_test(struct descent *descent, enum phase phase, struct valley_test test) {
    swap_batches(descent);
    batch_begin(&descent->batch, STAGE_PROBE);
    descent->valley = test;
    descent->phase = phase;
}

static void conclude(struct descent *descent, struct atlas *atlas, enum basin_state state) {
    descent->phase = PHASE_DONE;
    descent->ending = state;
    if (descent->basin != NO_BASIN)
        atlas_settle(atlas, descent->basin, state);
}

/* The distance in which a basin's own shape is round. */
static double shaped_distance2(const struct descent *descent, const struct history *history,
                               size_t row) {
    const double *here = history_point(history, descent->best),
                 *there = history_point(history, row);
    size_t dim = history->dim;
    if (!descent->modelling)
        return vector_distance2(dim, here, there);
    double sum = 0;
    for (size_t i = 0; i < dim; i++) {
        const double *metric = descent->model.near.metric + i * dim;
        for (size_t j = 0; j < dim; j++)
            sum += (there[i] - here[i]) * metric[j] * (there[j] - here[j]);
    }
    return sum;
}

/* Of the nearest basins, those that could be the same as this one, likeliest first. */
static size_t find_neighbours(const struct descent *descent, const struct atlas *atlas,
                              size_t better_than, struct row_match *matches) {
    const struct history *history = &atlas->core->history;
    size_t most = (size_t)fmin(MOST_NEIGHBOURS, (double)history->dim + 2);
    size_t count =
        atlas_nearest(atlas, history_point(history, descent->best), better_than, most, matches);
    for (size_t i = 0; i < count; i++) {
        struct row_match match = matches[i];
        match.distance2 = sqrt(match.distance2 * shaped_distance2(descent, history, match.row));
        size_t place = i;
        for (; place > 0 && matches[place - 1].distance2 > match.distance2; place--)
            matches[place] = matches[place - 1];
        matches[place] = match;
    }
    return count;
}

static void note_barrier(struct atlas *atlas, double depth) {
    double known = atlas->seen.barrier;
    if (depth > 0)
        atlas->seen.barrier =
            known > 0 ? known * pow(fmax(depth / known, 0.01),
                                    depth < known ? TUNE(bar_down, 0.4) : TUNE(bar_up, 0.15))
                      : depth;
}

/* Whether the last test found a valley on nearly the line that a new one would probe. */
static bool valley_is_known(const struct descent *descent, const struct history *history,
                            size_t row) {
    const struct valley_test *test = &descent->valley;
    const double *here = history_point(history, descent->best);
    return test->done && test->to == row &&
           vector_distance2(history->dim, here, history_point(history, test->from)) <
               pow(TUNE(retest, 0.4), 2) *
                   vector_distance2(history->dim, here, history_point(history, row));
}

static void test_arrival(struct descent *descent, struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    struct basin *basin = &atlas->basins[descent->basin];
    struct reward_scale scale = atlas_scale(atlas);
    struct row_match matches[MOST_NEIGHBOURS];
    size_t count = find_neighbours(descent, atlas, NO_ROW, matches),
           next = (size_t)descent->now.neighbours_tested++;
    bool matters = basin->is.reward >= scale.wanted || descent->ending == BASIN_ROUGH;
    double close = TUNE(close, 3) * spread_of(descent) * sqrt((double)history->dim);
    if (next < count && descent->valley.rule.depth > 0 &&
        valley_is_known(descent, history, matches[next].row)) {
        if (descent->ending == BASIN_CONVERGED)
            note_barrier(atlas, descent->valley.rule.depth + history->rewards[descent->best] -
                                    history->rewards[descent->valley.from]);
        next = (size_t)descent->now.neighbours_tested++;
    }
    bool near = next < count && matches[next].distance2 < close * close;
    if (next >= count || next >= (history->dim > 3 ? 3 : 1) + (size_t)near * 8 ||
        !(matters || near)) {
        basin->is.separate = true;
        conclude(descent, atlas, descent->ending);
        return;
    }
    size_t other = matches[next].row;
    bool ahead = basin_better(atlas, descent->basin, matches[next].label);
    double distance2 = vector_distance2(history->dim, history_point(history, other),
                                        history_point(history, basin->row));
    begin_test(descent, PHASE_ARRIVAL,
               (struct valley_test){.from = ahead ? other : basin->row,
                                    .to = ahead ? basin->row : other,
                                    .basin = matches[next].label,
                                    .needed = distance2 < 1e-14 || !matters ? 0
                                              : near                        ? 1
                                                                            : 4,
                                    .rule.slack = scale.tolerance + 3 * atlas->seen.noise});
}

/* Below the valleys that part optima, a straight line cannot lead from one basin into another. */
static bool is_low_enough(const struct descent *descent, const struct atlas *atlas,
                          const struct warp *warp, double goal) {
    const double *rewards = atlas->core->history.rewards;
    double barrier = atlas->seen.barrier, haste = descent->plan.haste;
    double limit =
        barrier > 0 ? warp_apply(warp, -goal, barrier - goal)
                    : TUNE(bar_none, 0.4) * warp_apply(warp, -goal, -rewards[descent->plan.start]);
    return haste >= 1 ||
           warp_apply(warp, -goal, -rewards[descent->best]) < haste * TUNE(bar_scale, 0.7) * limit;
}

static void follow_arrival(struct descent *descent, struct atlas *atlas) {
    enum valley_result result = valley_test_advance(&descent->valley, atlas->core, &descent->batch);
    if (result == VALLEY_PROBING)
        return;
    size_t other = descent->valley.basin;
    if (result == VALLEY_FOUND && descent->ending == BASIN_CONVERGED)
        note_barrier(atlas, descent->valley.rule.depth);
    bool same = result == VALLEY_NONE && atlas->basins[other].is.state != BASIN_ACTIVE &&
                basin_stands(&atlas->basins[other]) &&
                !(descent->ending == BASIN_CONVERGED && regions_join(atlas, descent->basin, other));
    if (same && !basin_better(atlas, descent->basin, other)) {
        if (descent->ending == BASIN_CONVERGED &&
            atlas->basins[other].is.state != BASIN_CONVERGED &&
            atlas->basins[other].is.reward - atlas->basins[descent->basin].is.reward <
                atlas_scale(atlas).tolerance)
            atlas->basins[other].is.state = BASIN_CONVERGED;
        conclude(descent, atlas, BASIN_MERGED);
        return;
    }
    if (same) {
        bool known = atlas->basins[other].is.state != BASIN_ROUGH;
        atlas_absorb(atlas, descent->basin, other);
        descent->now.neighbours_tested--;
        descent->now.refound = true;
        if (known)
            descent->now.absorbed_reward =
                fmax(descent->now.absorbed_reward, atlas->basins[other].is.reward);
    }
    test_arrival(descent, atlas);
}

static void stop(struct descent *descent, struct descent_context *context,
                 enum basin_state ending) {
    struct atlas *atlas = context->atlas;
    struct basin *basin = &atlas->basins[descent->basin];
    size_t dim = descent->batch.dim;
    descent->ending = ending;
    if (descent->plan.shift > 0 &&
        regions_judge_shift(atlas, descent->plan.checked, descent->plan.shift, descent->basin,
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
        const struct history *history = &atlas->core->history;
        noise_plan_repeats(atlas->core,
                           descent->modelling ? history_point(history, descent->model.near.centre)
                                              : descent->policy.cma.mean,
                           &descent->batch);
        descent->phase = PHASE_REPEAT;
    } else {
        test_arrival(descent, atlas);
    }
}

/* A descent that is well ahead of this one stands for its basin, though it has not ended. */
static void consider_running(const struct descent *descent, const struct descent_context *context,
                             struct row_match *match) {
    const struct history *history = &context->atlas->core->history;
    for (size_t i = 0; i < context->count; i++) {
        const struct descent *other = context->all[i];
        if (!other || other->basin == NO_BASIN ||
            !history_better(history, other->best, descent->best) ||
            !(other->modelling &&
              other->model.now.remaining < TUNE(ahead, 0.3) * (history->rewards[other->best] -
                                                               history->rewards[descent->best])))
            continue;
        double distance2 = vector_distance2(history->dim, history_point(history, other->best),
                                            history_point(history, descent->best));
        if (distance2 < match->distance2)
            *match = (struct row_match){other->best, other->basin, distance2};
    }
}

static bool find_model_target(struct descent *descent, const struct descent_context *context,
                              struct valley_test *test) {
    const struct atlas *atlas = context->atlas;
    const struct history *history = &atlas->core->history;
    struct row_match matches[MOST_NEIGHBOURS];
    if (!find_neighbours(descent, atlas, descent->best, matches))
        matches[0] = (struct row_match){NO_ROW, NO_BASIN, INFINITY};
    consider_running(descent, context, matches);
    *test = (struct valley_test){.from = descent->best,
                                 .to = matches[0].row,
                                 .basin = matches[0].label,
                                 .needed = history->dim > 3 ? 3 : 2,
                                 .rule.strictness = descent->modelling ? TUNE(strictness, 0.75)
                                                                       : TUNE(seed_strict, 0.15)};
    if (descent->modelling)
        test->rule.warp = descent->model.near.fitted.warp;
    return test->to != NO_ROW &&
           is_low_enough(descent, atlas, &test->rule.warp, history->rewards[test->to]) &&
           !valley_is_known(descent, history, test->to);
}

/* A policy may yet beat a poor optimum in its funnel, so only a wanted one can end it. */
static bool find_policy_target(struct descent *descent, const struct atlas *atlas,
                               struct valley_test *test) {
    const struct history *history = &atlas->core->history;
    struct reward_scale scale = atlas_scale(atlas);
    struct row_match match;
    if (!atlas_nearest_above(atlas, history_point(history, descent->best), scale.wanted, 1,
                             &match) ||
        atlas->basins[match.label].is.state == BASIN_ROUGH ||
        !history_better(history, match.row, descent->best))
        return false;
    double gap = history->rewards[match.row] - history->rewards[descent->best];
    bool within = cma_distance2(&descent->policy.cma, history_point(history, match.row)) <
                  TUNE(policy_reach, 1) * (double)(history->dim * history->dim + 4);
    bool narrowed = spread_of(descent) < TUNE(policy_haste, 0.3) * descent->policy.now.first_spread;
    bool low = match.row != descent->plan.start &&
               gap < TUNE(drawn_span, 0.4) * scale.span * descent->plan.haste &&
               gap < TUNE(drawn_start, 0.5) *
                         (history->rewards[match.row] - history->rewards[descent->plan.start]);
    if (!(gap < TUNE(drawn_gap, 0.5) * descent->now.tested_gap) || !(low || (within && narrowed)))
        return false;
    descent->now.tested_gap = gap;
    *test = (struct valley_test){.from = descent->best,
                                 .to = match.row,
                                 .basin = match.label,
                                 .needed = 3,
                                 .rule.strictness = TUNE(policy_strict, 0.5)};
    return true;
}

/* Returns whether a test has begun. */
static bool test_heading(struct descent *descent, struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    struct valley_test test;
    if (!device_on(atlas->core, DEVICE_VALLEY) || descent->plan.haste == 0 ||
        descent->best == descent->tested)
        return false;
    descent->tested = descent->best;
    bool found = descent->has_policy ? find_policy_target(descent, atlas, &test)
                                     : find_model_target(descent, context, &test);
    if (!found || regions_want_more(atlas, test.basin))
        return false;
    test.rule.slack = 2 * atlas->seen.noise;
    begin_test(descent, PHASE_HEADING, test);
    return true;
}

static void follow_heading(struct descent *descent, struct atlas *atlas) {
    if (descent->batch.count && descent->batch.rows[0] != NO_ROW && TUNE(mark_probes, 1))
        row_tree_add(&atlas->landmarks, descent->batch.rows[0], 0);
    enum valley_result result = valley_test_advance(&descent->valley, atlas->core, &descent->batch);
    if (result == VALLEY_NONE) {
        conclude(descent, atlas, BASIN_MERGED);
    } else if (result == VALLEY_FOUND && descent->basin == NO_BASIN) {
        begin(descent, atlas);
    } else if (result == VALLEY_FOUND) {
        swap_batches(descent);
        descent->phase = descent->modelling ? PHASE_MODEL : PHASE_POLICY;
        atlas->basins[descent->basin].is.separate = true;
    }
}

/* The checks between two batches of a descent that could go on. */
static void review(struct descent *descent, struct descent_context *context, double remaining) {
    struct atlas *atlas = context->atlas;
    const struct search_core *core = atlas->core;
    struct reward_scale scale = atlas_scale(atlas);
    double gap = scale.wanted - core->history.rewards[descent->best];
    /* A near miss gets the benefit of the doubt. */
    bool hopeless =
        device_on(core, DEVICE_PAUSE) && core->history.violations[descent->best] == 0 && gap > 0 &&
        gap >
            descent->plan.hope * remaining *
                pow(1 + (descent->modelling ? TUNE(near_miss, 0.5) : TUNE(near_miss_policy, 0.01)) *
                            scale.span / gap,
                    TUNE(near_power, 0.7));
    bool has_had_turn =
        (double)descent->now.evaluations >
        fmax(TUNE(turn, 0.125) * (double)core->problem.budget, 30 * (double)core->problem.dim);
    if (hopeless || has_had_turn || noise_needs_the_rest(atlas))
        stop(descent, context, BASIN_PAUSED);
    else
        test_heading(descent, context);
}

static void follow_model(struct descent *descent, struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    enum verdict verdict =
        model_descent_advance(&descent->model, &context->tools, precision_of(descent, atlas),
                              atlas->seen.noise, &descent->batch);
    descent->now.met_roughness |= verdict == VERDICT_ROUGH;
    if (verdict == VERDICT_CONVERGED) {
        double excess = log(forecast_worst_excess(
            &descent->model.now.forecasts, -atlas->basins[descent->basin].is.reward,
            1e-3 * atlas_scale(atlas).span * TUNE(opt_least, 1)));
        atlas->seen.optimism +=
            (excess > atlas->seen.optimism ? TUNE(opt_up, 0.6) : TUNE(opt_down, 0.15)) *
            (excess - atlas->seen.optimism);
    }
    if (verdict == VERDICT_GO_ON)
        review(descent, context,
               TUNE(hope, 4) * exp(TUNE(hope_learn, 1) * atlas->seen.optimism) *
                   descent->model.now.remaining);
    else if (verdict == VERDICT_ROUGH && descent->has_policy)
        draw_generation(descent, atlas->core);
    else
        stop(descent, context,
             verdict == VERDICT_CONVERGED ? BASIN_CONVERGED
             : verdict == VERDICT_ROUGH   ? BASIN_ROUGH
                                          : BASIN_BLOCKED);
}

static void follow_policy(struct descent *descent, struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    enum verdict verdict =
        policy_descent_absorb(&descent->policy, &atlas->core->history, &descent->batch,
                              precision_of(descent, atlas), atlas->seen.noise);
    if (verdict != VERDICT_GO_ON) {
        stop(descent, context,
             verdict == VERDICT_CONVERGED ? BASIN_CONVERGED
             : verdict == VERDICT_ROUGH   ? BASIN_PAUSED
                                          : BASIN_BLOCKED);
    } else if (spread_of(descent) < descent->now.line_spread && atlas->seen.noise == 0 &&
               device_on(atlas->core, DEVICE_MODEL)) {
        descent->now.line_spread = spread_of(descent) * TUNE(line_next, 0.2);
        descent->phase = PHASE_LINE;
        policy_descent_draw_line(&descent->policy, atlas->core, &descent->batch);
    } else {
        draw_generation(descent, atlas->core);
        review(descent, context, TUNE(policy_hope, 3) * descent->policy.now.remaining);
    }
}

static void follow_line(struct descent *descent, struct atlas *atlas) {
    size_t dim = descent->batch.dim;
    if (!policy_descent_line_is_smooth(&atlas->core->history, &descent->batch)) {
        draw_generation(descent, atlas->core);
        return;
    }
    double *covariance = NEW(double, dim *dim);
    descent_covariance(descent, covariance);
    descent->now.line_spread *= 0.1;
    begin_model(descent, atlas, TUNE(handover, 2) * spread_of(descent) * sqrt((double)dim),
                covariance);
    free(covariance);
}

static void note_results(struct descent *descent, struct atlas *atlas) {
    const struct history *history = &atlas->core->history;
    if (descent->phase != PHASE_MODEL && descent->phase != PHASE_POLICY &&
        descent->phase != PHASE_LINE)
        return;
    struct basin *basin = &atlas->basins[descent->basin];
    for (size_t i = 0; i < descent->batch.count; i++) {
        size_t row = descent->batch.rows[i];
        /* A policy may leave its start behind, and must not claim that sample for its own basin. */
        bool leaving = descent->best == descent->plan.start && descent->phase == PHASE_POLICY &&
                       descent->plan.basin == NO_BASIN;
        if (row_succeeded(history, row) && (leaving || history_better(history, row, descent->best)))
            descent->best = row;
    }
    if (basin->row != descent->best && descent->modelling &&
        vector_distance2(history->dim, history_point(history, descent->best),
                         history_point(history, descent->marked)) >
            pow(TUNE(mark_path, 0.25) * descent->plan.radius, 2))
        row_tree_add(&atlas->landmarks, descent->marked = descent->best, 0);
    descent->now.evaluations += descent->batch.count;
    basin->row = descent->best;

    basin->is.reward = history->rewards[descent->best];
    basin->is.repeats = 0;
    basin->is.spread = spread_of(descent);
    if (descent->now.evaluations >= descent->now.logged + descent->now.logged / 2 + history->dim) {
        descent->now.logged = descent->now.evaluations + history->dim;
        atlas_log(atlas, descent->basin);
    }
}

void descent_advance(struct descent *descent, struct descent_context *context) {
    struct atlas *atlas = context->atlas;
    do {
        note_results(descent, atlas);
        switch (descent->phase) {
        case PHASE_NEW:
            if (descent->plan.shift > 0) {
                regions_plan_shift(atlas, descent->plan.checked, descent->plan.shift,
                                   &descent->batch);
                descent->phase = PHASE_SHIFT;
            } else if (descent->plan.haste < 1 || !test_heading(descent, context))
                begin(descent, atlas);
            break;
        case PHASE_SHIFT:
            if (row_succeeded(&atlas->core->history, descent->batch.rows[0])) {
                descent->best = descent->batch.rows[0];
                begin(descent, atlas);
            } else
                conclude(descent, atlas, BASIN_BLOCKED);
            break;
        case PHASE_MODEL:
            follow_model(descent, context);
            break;
        case PHASE_POLICY:
            follow_policy(descent, context);
            break;
        case PHASE_LINE:
            follow_line(descent, atlas);
            break;
        case PHASE_HEADING:
            follow_heading(descent, atlas);
            break;
        case PHASE_REPEAT:
            noise_absorb_repeats(atlas, &descent->batch, &atlas->basins[descent->basin]);
            descent->best = atlas->basins[descent->basin].row;
            test_arrival(descent, atlas);
            break;
        default:
            follow_arrival(descent, atlas);
        }
    } while (descent->phase != PHASE_DONE && !descent->batch.count);
}

void descent_transfer(struct descent *descent, const struct atlas *atlas, struct codec *codec) {
    const struct history *history = &atlas->core->history;
    CODEC_VALUE(codec, descent->plan);
    codec_require(codec, descent->plan.start < history->count &&
                             descent->plan.checked < atlas->count + !(descent->plan.shift > 0));
    codec_optional_index(codec, &descent->basin, atlas->count);
    codec_index(codec, &descent->best, history->count);
    CODEC_VALUE(codec, descent->tested);
    codec_index(codec, &descent->marked, history->count);
    codec_index(codec, &descent->phase, PHASE_DONE);
    codec_index(codec, &descent->ending, BASIN_STATE_COUNT);
    codec_flag(codec, &descent->modelling);
    codec_flag(codec, &descent->has_policy);
    bool has_basin = descent->basin != NO_BASIN,
         by_policy = descent->phase == PHASE_POLICY || descent->phase == PHASE_LINE;
    if (!codec_require(codec, (has_basin ? descent->modelling || descent->has_policy
                                         : (descent->phase == PHASE_HEADING ||
                                            descent->phase == PHASE_SHIFT) &&
                                               !descent->modelling) &&
                                  (descent->phase != PHASE_MODEL || descent->modelling) &&
                                  (!by_policy || descent->has_policy)))
        return;
    if (descent->modelling && codec->loading)
        model_descent_init(&descent->model, history, descent->best, 1);
    if (descent->modelling)
        model_descent_transfer(&descent->model, history, codec);
    if (descent->has_policy && codec->loading)
        policy_descent_init(&descent->policy, history->dim, history_point(history, descent->best),
                            1, NULL, 0);
    if (descent->has_policy)
        policy_descent_transfer(&descent->policy, codec);
    valley_test_transfer(&descent->valley, history, atlas->count, codec);
    batch_transfer(&descent->batch, history, codec);
    batch_transfer(&descent->waiting, history, codec);
    codec_require(codec, descent->batch.count > (descent->phase == PHASE_POLICY));
    CODEC_VALUE(codec, descent->now);
}
