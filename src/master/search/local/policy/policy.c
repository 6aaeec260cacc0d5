#include "master/search/local/policy/policy.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/local/policy/regression.h"

/* Larger batches see through more ripples, and take longer. Cross-entropy's has this many draws,
 * and the second number more for each parameter. RWR's is a multiple of CMA-ES's. */
enum { CE_BATCH = 40, CE_BATCH_GROWTH = 5, RWR_BATCH_FACTOR = 2 };
/* FACE's batch runs from half the plain one to four times it. */
enum { FACE_SHRINK = 2, FACE_GROWTH = 8 };

static size_t default_batch(const struct search_options *options, size_t dim) {
    if (options->policy == POLICY_CE)
        return (CE_BATCH + CE_BATCH_GROWTH * dim) / (options->fully_adaptive ? FACE_SHRINK : 1);
    return cma_default_population(dim) * (options->policy == POLICY_CMA_ES ? 1 : RWR_BATCH_FACTOR);
}

void policy_init(struct policy *policy, const struct search_options *options, size_t dim,
                 const double *mean, const double *covariance) {
    *policy =
        (struct policy){.options = options,
                        .batch = options->batch ? options->batch : default_batch(options, dim),
                        .best = NO_INDIVIDUAL,
                        .threshold = NO_INDIVIDUAL};
    gaussian_init(&policy->gaussian, dim);
    vector_copy(dim, policy->gaussian.mean, mean);
    vector_copy(dim * dim, policy->gaussian.covariance, covariance);
    gaussian_factorize(&policy->gaussian);
    if (options->policy == POLICY_CMA_ES)
        cma_init(&policy->cma, dim, mean, 1, policy->gaussian.covariance);
}

void policy_free(struct policy *policy) {
    gaussian_free(&policy->gaussian);
    cma_free(&policy->cma);
}

/* The draws that a regression can use: the feasible ones, or else all that have a reward. */
static size_t count_usable(const struct pool *draws) {
    size_t count = 1;
    while (count < draws->count && isfinite(draws->individuals[count].violation) &&
           (draws->individuals[count].violation == 0 || draws->individuals[0].violation > 0))
        count++;
    return count;
}

/* Takes over the weights. */
static void regress(struct policy *policy, const struct pool *draws, double *weights) {
    struct weighted_points data = {count_usable(draws), draws->dim, draws->points, weights};
    regression_update(&policy->gaussian, &data, policy->options->policy == POLICY_DIAGONAL_RWR);
    free(weights);
}

/* The cross-entropy method (section 3.3.1 of the report): w = 1 for the elite share of the draws,
 * and else 0. Its fully adaptive form, FACE (de Boer and others 2005), keeps the number of elites
 * and lets the batch grow until its best or its worst elite has improved. */
static bool update_by_elites(struct policy *policy, const struct pool *draws) {
    size_t usable = count_usable(draws);
    double elites = policy->options->elite * (double)usable;
    if (policy->options->fully_adaptive) {
        elites = fmin(FACE_SHRINK * policy->options->elite, 0.5) *
                 fmin((double)usable, (double)policy->batch);
        const struct individual *threshold = &draws->individuals[(size_t)ceil(elites) - 1];
        bool improved = individual_better(draws->individuals, &policy->best) ||
                        individual_better(threshold, &policy->threshold);
        if ((!improved || usable < policy->batch) && draws->count < FACE_GROWTH * policy->batch)
            return false;
        policy->best = draws->individuals[0];
        policy->threshold = *threshold;
    }
    double *weights = NEW(double, draws->count);
    vector_fill((size_t)ceil(elites), weights, 1);
    regress(policy, draws, weights);
    return true;
}

static void update_by_ranks(struct policy *policy, const struct pool *draws) {
    const double **ranked = NEW(const double *, draws->count);
    for (size_t i = 0; i < draws->count; i++)
        ranked[i] = pool_point(draws, i);
    cma_update(&policy->cma, draws->count, ranked);
    free(ranked);
    vector_copy(draws->dim, policy->gaussian.mean, policy->cma.mean);
    cma_covariance(&policy->cma, policy->gaussian.covariance);
    gaussian_factorize(&policy->gaussian);
}

bool policy_update(struct policy *policy, const struct pool *draws) {
    if (policy->options->policy == POLICY_CE)
        return update_by_elites(policy, draws);
    if (policy->options->policy == POLICY_CMA_ES)
        update_by_ranks(policy, draws);
    else
        regress(policy, draws, reward_weights(draws, 0));
    return true;
}

void policy_transfer(struct policy *policy, const struct history *history, struct codec *codec) {
    gaussian_transfer(&policy->gaussian, codec);
    if (policy->options->policy == POLICY_CMA_ES)
        cma_transfer(&policy->cma, codec);
    individual_transfer(&policy->best, history, codec);
    individual_transfer(&policy->threshold, history, codec);
}
