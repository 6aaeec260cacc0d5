/* Descends a rough basin or a funnel with a Gaussian policy, a generation at a time. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/local/line_test.h"
#include "master/search/local/policy/preselection.h"
#include "master/search/local/solver.h"

enum { LARGEST_GENERATION = 4096 };
static const double widest_spread = 0.5;
/* It looks for smoothness each time it has narrowed by the first factor, and by the second as well
 * after a model has failed. Sooner costs more tests, and later more generations. */
static const double test_interval = 0.2, after_model_interval = 0.1;
/* The logarithm of its size falls by at most this for each dimension's worth of simulations. Faster
 * collapses on a ridge. A thorough policy takes the second rate while its model sees the funnel
 * through the ripples, which a finer scale would hide, and until it is down to this share of its
 * first size. */
static const double fastest_narrowing = 0.2, thorough_narrowing = 0.02, thorough_share = 0.1;
/* The departure from a parabola that still counts as smooth. */
static const double smooth_departure = 0.05;
/* The spreads at which a reward counts as 0, and which it may leave undone. */
static const double zero_spread = 3e-7, ceiling_spread = 1e-4, longest_range = 100;
/* A range of this many standard deviations is all noise. */
static const double noise_range = 3;
/* Until it has narrowed by this factor it makes no forecast. */
static const double forecast_narrowing = 0.5;
/* This share of failures, fading at the rate, shows a rim and not bad luck. */
static const double rim_failures = 0.25, failure_rate = 0.1;
/* In windows: how long the median may fail to rise, and how long it may run at all. */
enum { PATIENCE = 20, LONGEST_RUN = 2000, LEAST_PATIENCE = 50 };

struct cma_state {
    struct search_core *core;
    struct cma cma;
    size_t population;
    double *medians; /* each generation's median reward */
    size_t n_medians, medians_capacity;
    /* The generation as the policy learns from it, and the rewards that were predicted for it, if
     * any. The batch has its first draws. */
    double *drawn, *predicted;
    size_t n_drawn, drawn_capacity, n_predicted, predicted_capacity;
    struct ranker *ranker;
    struct preselection preselection;
    struct {
        double first_spread, test_spread;
        double best;       /* the best feasible reward that it has simulated */
        double failures;   /* their recent share */
        uint64_t testing;  /* the batch is a line test */
        uint64_t thorough; /* as in solver_start */
    } now;
};

static void *create_workspace(struct search_core *core) {
    struct ranker *ranker = NEW(struct ranker, 1);
    ranker_init(ranker, core);
    return ranker;
}

static void destroy_workspace(void *ranker) {
    ranker_free(ranker);
    free(ranker);
}

static void *create(struct search_core *core, void *workspace, const struct solver_start *start) {
    size_t dim = core->problem.dim;
    double spread = start->radius / sqrt((double)dim);
    struct cma_state *state = NEW(struct cma_state, 1);
    *state = (struct cma_state){.core = core,
                                .ranker = workspace,
                                .population = (size_t)clamp((double)start->population,
                                                            (double)cma_default_population(dim),
                                                            LARGEST_GENERATION),
                                .now = {.thorough = start->thorough,
                                        .best = -INFINITY,
                                        .first_spread = spread,
                                        .test_spread = test_interval * spread}};
    preselection_init(&state->preselection);
    cma_init(&state->cma, dim, history_point(&core->history, start->row), 1, start->shape);
    state->cma.sigma = spread / cma_spread(&state->cma);
    return state;
}

static void destroy(void *opaque) {
    struct cma_state *state = opaque;
    cma_free(&state->cma);
    free(state->medians);
    free(state->drawn);
    free(state->predicted);
    free(state->preselection.rows);
    free(state);
}

/* The policy lives in a space that mirrors the cube at each face. Draws that were moved onto a
 * bound would hide it from the update, and a slanted policy would then degenerate. */
static void draw_one(struct cma_state *state, bool tries_neighbour, double *point) {
    struct search_core *core = state->core;
    const struct search_problem *problem = &core->problem;
    cma_sample(&state->cma, &core->rng, point);
    /* A policy narrower than a parameter's step would never try its neighbours. */
    size_t i = rng_below(&core->rng, problem->dim);
    if (tries_neighbour && problem->axes[i].step > 0)
        point[i] = axis_neighbour(&problem->axes[i], point[i], rng_bits(&core->rng) % 2 ? 1 : -1);
    if (domain_contains(problem, point))
        domain_repair(problem, point);
}

/* Keeps the mean in the cube. The mirror image of a policy simulates the same points. */
static void fold_policy(struct cma_state *state) {
    for (size_t i = 0; i < state->cma.dim; i++)
        while (state->cma.mean[i] < 0 || state->cma.mean[i] > 1)
            cma_reflect(&state->cma, i, state->cma.mean[i] > 1);
}

/* With a model the draws are sorted by their predicted rewards, and at least `least` simulated. */
static void draw_generation(struct cma_state *state, bool modelled, size_t least,
                            struct batch *batch) {
    size_t dim = batch->dim, count = state->population;
    double *points = NEW(double, count *dim);
    struct draw *draws = NEW(struct draw, count);
    for (size_t k = 0; k < count; k++) {
        draw_one(state, k % 4 == 3, points + k * dim);
        draws[k] = (struct draw){
            points + k * dim, 0,
            modelled ? preselection_predict(&state->preselection, state->ranker, points + k * dim)
                     : 0};
    }
    draws_sort(count, draws);
    RESERVE(state->drawn, state->drawn_capacity, state->n_drawn = count * dim);
    RESERVE(state->predicted, state->predicted_capacity, state->n_predicted = modelled ? count : 0);
    size_t simulated = modelled ? preselection_size(&state->preselection, count) : count;
    batch_begin(batch, STAGE_POLICY);
    for (size_t k = 0; k < count; k++) {
        vector_copy(dim, state->drawn + k * dim, draws[k].point);
        if (modelled)
            state->predicted[k] = draws[k].reward;
        if (k >= simulated && k >= least)
            continue;
        double *point = batch_add(batch);
        vector_copy(dim, point, draws[k].point);
        domain_mirror(&state->core->problem, point);
        domain_repair(&state->core->problem, point);
    }
    free(points);
    free(draws);
}

static double violation_with_margins(const struct history *history, const struct noise *noise,
                                     size_t row) {
    double sum = 0;
    for (size_t j = 0; j < history->n_constraints; j++)
        sum += fmax(history->constraints[row * history->n_constraints + j] + noise_margin(noise, j),
                    0);
    return sum;
}

/* A draw that was not simulated has the reward that the model gives it now, or gave it before. */
static struct draw judge_draw(struct cma_state *state, const struct noise *noise,
                              const struct batch *batch, bool modelled, size_t k) {
    const struct history *history = &state->core->history;
    const double *point = state->drawn + k * batch->dim;
    if (k < batch->count && !row_succeeded(history, batch->rows[k]))
        return (struct draw){point, INFINITY, 0};
    if (k < batch->count)
        return (struct draw){point, violation_with_margins(history, noise, batch->rows[k]),
                             history->rewards[batch->rows[k]]};
    return (struct draw){point, 0,
                         modelled ? preselection_predict(&state->preselection, state->ranker, point)
                                  : state->predicted[k]};
}

/* The shape is learnt from simulations, so the size must not run ahead on predictions. */
static double least_sigma_share(const struct cma_state *state, const struct batch *batch,
                                size_t drawn) {
    double samples_for_each = (double)batch->count / (double)batch->dim;
    if (state->now.thorough && cma_spread(&state->cma) > thorough_share * state->now.first_spread &&
        preselection_sees_shape(&state->preselection))
        return exp(-thorough_narrowing * samples_for_each);
    return batch->count < drawn ? exp(-fastest_narrowing * samples_for_each) : 0;
}

/* Updates the policy, and returns the range of the better half of the rewards. */
static double learn(struct cma_state *state, const struct noise *noise, const struct batch *batch,
                    bool modelled) {
    size_t count = state->n_drawn / batch->dim, failed = 0, feasible = 0;
    struct draw *draws = NEW(struct draw, count);
    const double **ranked = memory_new(count, sizeof *ranked);
    for (size_t k = 0; k < count; k++) {
        draws[k] = judge_draw(state, noise, batch, modelled, k);
        failed += isinf(draws[k].violation);
        feasible += draws[k].violation == 0;
        if (k < batch->count && draws[k].violation == 0)
            state->now.best = fmax(state->now.best, draws[k].reward);
    }
    draws_sort(count, draws);
    for (size_t k = 0; k < count; k++)
        ranked[k] = draws[k].point;
    if (modelled)
        preselection_reshape(&state->preselection, state->ranker, &state->cma, batch->count);
    double before = state->cma.sigma;
    if (failed < count)
        cma_update(&state->cma, count, ranked);
    else
        state->cma.sigma /= 2;
    state->cma.sigma = fmax(state->cma.sigma, before * least_sigma_share(state, batch, count));
    state->cma.sigma *= fmin(1, widest_spread / cma_spread(&state->cma));
    state->now.failures +=
        failure_rate * ((double)failed / (double)batch->count - state->now.failures);
    /* Until a generation reaches the feasible region, its violation shows the progress. */
    double median = feasible ? draws[feasible / 2].reward : -draws[count / 2].violation;
    double range = feasible > 1 ? draws[0].reward - median : INFINITY;
    RESERVE(state->medians, state->medians_capacity, state->n_medians + 1);
    state->medians[state->n_medians++] = median;
    free(draws);
    free(ranked);
    return range;
}

/* How much the generations' median rose over the last `count` of them. */
static double recent_rise(const struct cma_state *state, size_t count) {
    if (state->n_medians <= count)
        return INFINITY;
    size_t width = count / 4 + 1;
    const double *late = state->medians + state->n_medians - width,
                 *early = late + width - 1 - count;
    double rise = 0;
    for (size_t i = 0; i < width; i++)
        rise += (late[i] - early[i]) / (double)width;
    return isnan(rise) ? INFINITY : rise;
}

/* The rewards are taken to fall in proportion to the spread, as at a kink. A range far above the
 * reward itself comes from a penalty or a steep wall, and says nothing of the bottom. */
static double tolerance_of(const struct cma_state *state, double range) {
    double best = isfinite(state->now.best) ? state->now.best : 0;
    double slope =
        isfinite(range) ? fmin(range, longest_range * fabs(best)) / cma_spread(&state->cma) : 0;
    return scale_tolerance(state->core, best,
                           (struct relief){slope * zero_spread, slope * ceiling_spread});
}

static enum verdict judge(struct cma_state *state, const struct solver_aim *aim, double range,
                          struct basin_estimate *estimate) {
    double dim = (double)state->cma.dim, spread = cma_spread(&state->cma);
    /* Rounding ends a policy by itself, as its draws come to tie. */
    double floor = aim->noise->rounded ? 0 : noise_range * aim->noise->reward;
    /* About the generations in which a policy closes most of its gap. */
    size_t window = (size_t)(3 + dim * sqrt(8 / (double)state->population));
    double remaining = fmax(range, recent_rise(state, window));
    estimate->remaining =
        spread < forecast_narrowing * state->now.first_spread ? remaining : INFINITY;
    estimate->tolerance = tolerance_of(state, range);
    estimate->on_rim = state->now.failures > rim_failures;
    /* A policy narrows against a limit or on a level patch, whether or not it has arrived. */
    estimate->tentative = estimate->on_rim || floor > 0 || range == 0 ||
                          state->core->history.n_constraints ||
                          domain_coarsest_step(&state->core->problem) > 0;
    if (aim->noise->random && remaining < floor && (double)state->population < 4 * dim + 16) {
        /* Only a larger generation averages the noise out. */
        state->population = (size_t)fmin(2 * (double)state->population, LARGEST_GENERATION);
        state->n_medians = 0;
        return VERDICT_GO_ON;
    }
    if (remaining <= fmax(2 * aim->share * estimate->tolerance, floor))
        return VERDICT_CONVERGED;
    size_t patience = PATIENCE * window + LEAST_PATIENCE;
    bool stuck = recent_rise(state, patience) <= 0 || spread < 1e-15 ||
                 state->n_medians > LONGEST_RUN / PATIENCE * patience;
    return stuck ? VERDICT_STALLED : VERDICT_GO_ON;
}

static void plan_line_test(struct cma_state *state, struct batch *batch) {
    double *covariance = NEW(double, state->cma.dim * state->cma.dim);
    cma_covariance(&state->cma, covariance);
    line_test_plan(state->core, state->cma.mean, covariance, 1, -2, PARABOLA_POINTS, batch);
    free(covariance);
    state->now.test_spread = test_interval * cma_spread(&state->cma);
    state->now.testing = true;
}

/* The model knows of neither limits nor rims. */
static bool fit_model(struct cma_state *state) {
    const struct search_core *core = state->core;
    return component_on(core, COMPONENT_PRESELECTION) && !core->problem.n_constraints &&
           state->now.failures < rim_failures / 2 &&
           preselection_fit(&state->preselection, state->ranker, &state->cma);
}

static enum verdict advance(void *opaque, const struct solver_aim *aim, struct batch *batch,
                            struct solver_status *status) {
    struct cma_state *state = opaque;
    enum verdict verdict = VERDICT_GO_ON;
    bool was_test = state->now.testing;
    state->now.testing = false;
    if (!was_test && state->n_predicted && batch->count)
        preselection_judge(&state->preselection, &state->core->history, state->n_predicted,
                           state->predicted, batch);
    preselection_add(&state->preselection, &state->core->history, batch);
    bool modelled = fit_model(state);
    if (was_test && line_test_is_parabola(&state->core->history, batch, smooth_departure, 0)) {
        state->now.test_spread *= after_model_interval;
        verdict = VERDICT_SMOOTH;
    } else if (!was_test && batch->count && state->n_drawn) {
        verdict = judge(state, aim, learn(state, aim->noise, batch, modelled), &status->estimate);
    }
    status->estimate.spread = cma_spread(&state->cma);
    status->estimate.population = state->population;
    fold_policy(state);
    if (verdict != VERDICT_GO_ON)
        return verdict;
    if (status->estimate.spread < state->now.test_spread && aim->noise->reward == 0 &&
        component_on(state->core, COMPONENT_MODEL))
        plan_line_test(state, batch);
    else
        draw_generation(state, modelled, aim->hurried ? state->core->problem.in_flight : 1, batch);
    return VERDICT_GO_ON;
}

static const double *centre(const void *state) {
    return ((const struct cma_state *)state)->cma.mean;
}

static void covariance(const void *state, double *matrix) {
    cma_covariance(&((const struct cma_state *)state)->cma, matrix);
}

static double length2(const void *state, const double *offset) {
    return cma_length2(&((const struct cma_state *)state)->cma, offset);
}

static void transfer(void *opaque, struct codec *codec) {
    struct cma_state *state = opaque;
    cma_transfer(&state->cma, codec);
    codec_index(codec, &state->population, LARGEST_GENERATION + 1);
    codec_require(codec, state->population >= 4);
    CODEC_ARRAY(codec, state->medians, state->n_medians, state->medians_capacity);
    CODEC_ARRAY(codec, state->drawn, state->n_drawn, state->drawn_capacity);
    CODEC_ARRAY(codec, state->predicted, state->n_predicted, state->predicted_capacity);
    preselection_transfer(&state->preselection, &state->core->history, codec);
    CODEC_VALUE(codec, state->now);
}

const struct solver cma_solver = {.averages = true,
                                  .create_workspace = create_workspace,
                                  .destroy_workspace = destroy_workspace,
                                  .create = create,
                                  .destroy = destroy,
                                  .advance = advance,
                                  .centre = centre,
                                  .covariance = covariance,
                                  .length2 = length2,
                                  .transfer = transfer};
