#include "master/search/local/policy/policy_descent.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

enum { LARGEST_GENERATION = 4096 };

void policy_descent_init(struct policy_descent *descent, size_t dim, const double *mean,
                         double spread, const double *covariance, size_t population) {
    *descent = (struct policy_descent){
        .population = (size_t)clamp((double)population, (double)cma_default_population(dim),
                                    LARGEST_GENERATION),
        .now = {.first_spread = spread, .remaining = INFINITY}};
    cma_init(&descent->cma, dim, mean, 1, covariance);
    descent->cma.sigma = spread / cma_spread(&descent->cma);
}

void policy_descent_free(struct policy_descent *descent) {
    cma_free(&descent->cma);
    free(descent->medians);
    *descent = (struct policy_descent){0};
}

void policy_descent_transfer(struct policy_descent *descent, struct codec *codec) {
    cma_transfer(&descent->cma, codec);
    codec_index(codec, &descent->population, LARGEST_GENERATION + 1);
    codec_require(codec, descent->population >= 4);
    CODEC_ARRAY(codec, descent->medians, descent->n_medians, descent->medians_capacity);
    CODEC_VALUE(codec, descent->now);
}

void policy_descent_draw(struct policy_descent *descent, struct search_core *core,
                         struct batch *batch) {
    const struct search_problem *problem = &core->problem;
    batch_begin(batch, STAGE_POLICY);
    for (size_t k = 0; k < descent->population; k++) {
        double *point = batch_add(batch);
        cma_sample(&descent->cma, &core->rng, point);
        /* A policy narrower than a parameter's step would never try its neighbours. */
        size_t i = rng_below(&core->rng, problem->dim);
        if (k % 4 == 3 && problem->axes[i].step > 0)
            point[i] =
                domain_neighbour(&problem->axes[i], point[i], rng_bits(&core->rng) % 2 ? 1 : -1);
        domain_repair(problem, point);
    }
}

struct member {
    const double *point;
    double violation, reward;
};

static int compare_members(const void *left, const void *right) {
    const struct member *first = left, *second = right;
    if (first->violation != second->violation)
        return first->violation < second->violation ? -1 : 1;
    if (first->reward != second->reward)
        return first->reward > second->reward ? -1 : 1;
    return first->point < second->point ? -1 : 1;
}

/* How much the generations' median rose over the last `count` of them. */
static double recent_rise(const struct policy_descent *descent, size_t count) {
    if (descent->n_medians <= count)
        return INFINITY;
    size_t width = count / 4 + 1;
    const double *late = descent->medians + descent->n_medians - width,
                 *early = late + width - 1 - count;
    double rise = 0;
    for (size_t i = 0; i < width; i++)
        rise += (late[i] - early[i]) / (double)width;
    return isnan(rise) ? INFINITY : rise;
}

static enum verdict judge(struct policy_descent *descent, double range, double precision,
                          double noise) {
    double dim = (double)descent->cma.dim, spread = cma_spread(&descent->cma);
    /* About the generations in which a policy closes most of its gap. */
    size_t window = (size_t)(3 + dim * sqrt(8 / (double)descent->population));
    size_t patience = 20 * window + 50;
    double remaining = fmax(range, recent_rise(descent, window));
    descent->now.remaining = spread < 0.5 * descent->now.first_spread ? remaining : INFINITY;
    if (descent->now.failures > 0.25 && spread < 0.1 * descent->now.first_spread)
        return VERDICT_BLOCKED;
    if (noise > 0 && remaining < 3 * noise && (double)descent->population < 4 * dim + 16) {
        /* Only a larger generation averages the noise out. */
        descent->population = (size_t)fmin(2 * (double)descent->population, LARGEST_GENERATION);
        descent->n_medians = 0;
        return VERDICT_GO_ON;
    }
    if (remaining < fmax(precision * 2, 3 * noise) || spread < 1e-15)
        return VERDICT_CONVERGED;
    bool stuck = recent_rise(descent, patience) <= 0 || descent->n_medians > 100 * patience;
    return stuck ? VERDICT_ROUGH : VERDICT_GO_ON;
}

enum verdict policy_descent_absorb(struct policy_descent *descent, const struct history *history,
                                   const struct batch *batch, const double *scores,
                                   double precision, double noise) {
    size_t count = batch->count, failed = 0, feasible = 0;
    struct member *members = NEW(struct member, count);
    const double **ranked = memory_new(count, sizeof *ranked);
    for (size_t k = 0; k < count; k++) {
        bool succeeded = row_succeeded(history, batch->rows[k]);
        members[k] = (struct member){batch->points + k * batch->dim,
                                     succeeded ? history->violations[batch->rows[k]] : INFINITY,
                                     !succeeded ? 0
                                     : scores   ? scores[k]
                                                : history->rewards[batch->rows[k]]};
        failed += !succeeded;
        feasible += members[k].violation == 0;
    }
    qsort(members, count, sizeof *members, compare_members);
    for (size_t k = 0; k < count; k++)
        ranked[k] = members[k].point;
    cma_update(&descent->cma, count, ranked);
    descent->cma.sigma *= fmin(1, 0.5 / cma_spread(&descent->cma));
    descent->now.failures += 0.1 * ((double)failed / (double)count - descent->now.failures);
    /* Until a generation reaches the feasible region, its violation shows the progress. */
    double median = feasible ? members[feasible / 2].reward : -members[count / 2].violation;
    double range = feasible ? members[0].reward - median : -median;
    descent->n_medians = scores ? 0 : descent->n_medians;
    RESERVE(descent->medians, descent->medians_capacity, descent->n_medians + 1);
    descent->medians[descent->n_medians++] = scores ? NAN : median;
    free(members);
    free(ranked);
    return failed == count && descent->now.failures > 0.3 ? VERDICT_BLOCKED
                                                          : judge(descent, range, precision, noise);
}
