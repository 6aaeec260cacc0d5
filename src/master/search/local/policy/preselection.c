#include "master/search/local/policy/preselection.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"

#include <cblas.h>

/* The model has this many samples for each coefficient of a quadratic, until the cubic cost of a
 * fit sets the limit. */
static const double samples_for_each = 1.5;
enum { MORE_SAMPLES = 10, MOST_SAMPLES = 400, MOST_DIMENSION = MOST_SAMPLES / 4 };
/* At the first error a generation's best draw is simulated, with this share of the others, and at
 * the second all are. Larger ones save more, and let a poor model mislead the policy. */
static const double small_error = 0.1, large_error = 0.5, least_share = 0.04;
/* The error follows each prediction at this rate, and none counts for more than the second. */
static const double error_rate = 0.1, worst_error = 2;
/* Above this error the model rests, to save time, for up to this many generations. */
static const double useless_error = 1.2, longest_rest = 16;
/* The policy's shape follows the Hessian at this rate for each renewal of the samples, and at most
 * at the second in a generation, while the error is below the third. Faster learns a narrow valley
 * sooner, and follows a poor fit further. */
static const double shape_rate = 1.5, most_shape_rate = 0.3, reshaping_error = 1;
/* No curvature counts as less or more than these multiples of the median. */
static const double softest = 0.25, stiffest = 16;
/* The bend and the noise are tried this factor up or down, and change for this gain in likelihood.
 */
static const double tuning_factor = 3, hysteresis = 0.25;
static const double first_bend = 0.01, first_noise = 0.01, least_setting = 1e-9, most_setting = 1e3;

void ranker_init(struct ranker *ranker, struct search_core *core) {
    size_t square = core->problem.dim * core->problem.dim;
    *ranker = (struct ranker){core, .gp.noisy = true,
                              .whiten = NEW(double, 2 * square + core->problem.dim)};
    ranker->axes = ranker->whiten + square;
    ranker->gradient = ranker->axes + square;
}

void ranker_free(struct ranker *ranker) {
    taylor_gp_free(&ranker->gp);
    free(ranker->whiten);
    free(ranker->values);
}

void preselection_init(struct preselection *preselection) {
    *preselection = (struct preselection){
        .now = {.error = large_error, .bend = first_bend, .noise = first_noise}};
}

void preselection_add(struct preselection *preselection, const struct history *history,
                      const struct batch *batch) {
    double dim = (double)history->dim;
    size_t most =
        (size_t)fmin(samples_for_each * (dim + 1) * (dim + 2) / 2 + MORE_SAMPLES, MOST_SAMPLES);
    for (const size_t *row = batch->rows; row < batch->rows + batch->count; row++) {
        if (!row_succeeded(history, *row))
            continue;
        if (preselection->count >= most)
            memmove(preselection->rows, preselection->rows + 1,
                    --preselection->count * sizeof *preselection->rows);
        RESERVE(preselection->rows, preselection->capacity, preselection->count + 1);
        preselection->rows[preselection->count++] = *row;
    }
}

/* A typical draw gets the length 1. */
static void take_metric(struct ranker *ranker, const struct cma *cma) {
    size_t dim = cma->dim;
    for (size_t k = 0; k < dim; k++)
        for (size_t i = 0; i < dim; i++) {
            ranker->whiten[k * dim + i] =
                cma->axes[k * dim + i] / (cma->sigma * cma->scales[k] * sqrt((double)dim));
            ranker->axes[i * dim + k] = cma->axes[k * dim + i] * cma->scales[k];
        }
    for (size_t i = 0; i < dim; i++)
        vector_orthonormalize(dim, ranker->axes + i * dim, 0, NULL);
}

static void whiten(const struct ranker *ranker, const double *point, const double *origin,
                   double *white, double *scratch) {
    size_t dim = ranker->core->problem.dim;
    vector_copy(dim, scratch, point);
    vector_add(dim, scratch, -1, origin);
    matrix_apply(dim, dim, ranker->whiten, scratch, white);
}

/* The centre is the sample nearest to the policy's mean. Leaves the others' costs in `costs`. */
static void place_samples(const struct preselection *preselection, struct ranker *ranker,
                          const struct cma *cma, double *costs) {
    const struct history *history = &ranker->core->history;
    struct taylor_gp *gp = &ranker->gp;
    size_t dim = history->dim, count = preselection->count, nearest = 0;
    taylor_gp_resize(gp, dim, count);
    for (size_t i = 0; i < count; i++) {
        whiten(ranker, history_point(history, preselection->rows[i]), cma->mean,
               gp->offsets + i * dim, gp->scratch);
        gp->lengths2[i] = vector_dot(dim, gp->offsets + i * dim, gp->offsets + i * dim);
        nearest = gp->lengths2[i] < gp->lengths2[nearest] ? i : nearest;
        costs[i] = -history->rewards[preselection->rows[i]];
    }
    ranker->centre = preselection->rows[nearest];
    vector_copy(dim, gp->scratch, gp->offsets + nearest * dim);
    memmove(gp->offsets + nearest * dim, gp->offsets + --gp->count * dim, dim * sizeof(double));
    costs[nearest] = costs[gp->count];
    for (size_t i = 0; i < gp->count; i++)
        vector_add(dim, gp->offsets + i * dim, -1, gp->scratch);
    taylor_gp_place(gp, ranker->axes);
}

static double surprise(struct taylor_gp *gp, const double *values) {
    return taylor_gp_freedom(gp) * log(taylor_gp_misfit(gp, 1, values)) + gp->log_determinant;
}

/* One step of a hill climb in the likelihood: each setting up and down by turns. */
static void tune(struct preselection *preselection, struct taylor_gp *gp, const double *values) {
    uint64_t turn = preselection->now.fits++;
    double *setting = turn % 2 ? &preselection->now.bend : &preselection->now.noise,
           kept = *setting, before = surprise(gp, values);
    *setting = clamp(kept * pow(tuning_factor, turn % 4 < 2 ? 1 : -1), least_setting, most_setting);
    if (taylor_gp_factor(gp, preselection->now.bend, preselection->now.noise) &&
        surprise(gp, values) < before - hysteresis)
        return;
    *setting = kept;
    taylor_gp_revert(gp);
}

bool preselection_fit(struct preselection *preselection, struct ranker *ranker, struct cma *cma) {
    struct search_core *core = ranker->core;
    struct taylor_gp *gp = &ranker->gp;
    size_t count = preselection->count;
    if (preselection->now.rest) {
        preselection->now.rest--;
        return false;
    }
    if (count < cma->dim + 4 || cma->dim > MOST_DIMENSION)
        return false;
    RESERVE(ranker->values, ranker->values_capacity, 2 * count);
    double *values = ranker->values, *costs = values + count;
    cma_decompose(cma);
    take_metric(ranker, cma);
    place_samples(preselection, ranker, cma, costs);
    if (!taylor_gp_factor(gp, preselection->now.bend, preselection->now.noise))
        return false;
    warp_fit(&preselection->now.warp, gp, &core->rng, -core->history.rewards[ranker->centre], costs,
             values);
    tune(preselection, gp, values);
    taylor_gp_solve(gp, 1, values, ranker->gradient);
    return isfinite(vector_dot(gp->count, values, values));
}

bool preselection_sees_shape(const struct preselection *preselection) {
    return preselection->now.error < reshaping_error;
}

/* In the mirrored space a slope down to a bound is a kink. A policy with the spread s along that
 * parameter, at the distance d, feels it as the curvature 2 slope N(d; 0, s^2). */
static void add_kinks_at_bounds(const struct ranker *ranker, const struct cma *cma,
                                double *hessian) {
    size_t dim = cma->dim;
    for (size_t i = 0; i < dim; i++) {
        double spread = cma->sigma * sqrt(cma->shape[i * dim + i]), slope = 0;
        for (size_t k = 0; k < dim; k++)
            slope += ranker->whiten[k * dim + i] * ranker->gradient[k];
        double distance = (slope > 0 ? cma->mean[i] : 1 - cma->mean[i]) / spread;
        double density = exp(-distance * distance / 2) / (sqrt(2 * M_PI) * spread);
        matrix_add_outer(dim, hessian, 2 * fabs(slope) * density * spread * spread * (double)dim,
                         ranker->axes + i * dim);
    }
}

void preselection_reshape(const struct preselection *preselection, struct ranker *ranker,
                          struct cma *cma, size_t new_samples) {
    size_t dim = cma->dim;
    double *directions = NEW(double, (dim + 1) * dim), *curvatures = directions + dim * dim;
    taylor_gp_hessian(&ranker->gp, ranker->values, ranker->axes, directions);
    add_kinks_at_bounds(ranker, cma, directions);
    if (preselection_sees_shape(preselection) && matrix_eigen(dim, directions, curvatures) &&
        curvatures[dim / 2] > 0) {
        double middle = curvatures[dim / 2];
        double rate =
            fmin(shape_rate * (double)new_samples / (double)ranker->gp.count, most_shape_rate);
        for (size_t k = 0; k < dim; k++)
            curvatures[k] = -rate / 2 * log(clamp(fabs(curvatures[k]) / middle, softest, stiffest));
        cma_stretch(cma, directions, curvatures);
    }
    free(directions);
}

double preselection_predict(const struct preselection *preselection, struct ranker *ranker,
                            const double *point) {
    const struct history *history = &ranker->core->history;
    double *white = NEW(double, 2 * history->dim), centre = history->rewards[ranker->centre];
    vector_copy(history->dim, white, point);
    domain_mirror(&ranker->core->problem, white);
    whiten(ranker, white, history_point(history, ranker->centre), white, white + history->dim);
    double rise = taylor_gp_mean(&ranker->gp, white, ranker->axes, ranker->values);
    free(white);
    double reward = centre + warp_gain(&preselection->now.warp, -centre, -rise);
    return isfinite(reward) ? reward : centre - rise;
}

void preselection_judge(struct preselection *preselection, const struct history *history,
                        size_t count, const double *predicted, const struct batch *batch) {
    /* From the best draw to the last quartile is about two standard deviations. */
    double deviation = (predicted[0] - predicted[count * 3 / 4]) / 2, sum = 0, judged = 0;
    for (size_t k = 0; k < batch->count && k <= count / 2; k++)
        if (row_succeeded(history, batch->rows[k])) {
            sum += fmin(pow((history->rewards[batch->rows[k]] - predicted[k]) / deviation, 2),
                        worst_error);
            judged++;
        }
    if (judged > 0)
        preselection->now.error +=
            (1 - pow(1 - error_rate, sqrt(judged))) * (sum / judged - preselection->now.error);
    bool useless = preselection->now.error > useless_error;
    preselection->now.rest = useless ? preselection->now.next_rest : 0;
    preselection->now.next_rest =
        useless ? (uint64_t)fmin(longest_rest, 2 * (double)preselection->now.next_rest + 1) : 0;
}

size_t preselection_size(const struct preselection *preselection, size_t population) {
    double share = (preselection->now.error - small_error) / (large_error - small_error);
    return (size_t)clamp(round(share * (double)population), 1 + least_share * (double)population,
                         (double)population);
}

void preselection_transfer(struct preselection *preselection, const struct history *history,
                           struct codec *codec) {
    CODEC_ARRAY(codec, preselection->rows, preselection->count, preselection->capacity);
    for (size_t i = 0; i < preselection->count; i++)
        codec_require(codec, preselection->rows[i] < history->count);
    CODEC_VALUE(codec, preselection->now);
}
