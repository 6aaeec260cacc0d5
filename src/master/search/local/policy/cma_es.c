/* CMA-ES as a cluster's policy, which section 5 of the report suggests. */
#include "common/base/memory.h"
#include "master/search/local/policy/cma.h"
#include "master/search/local/policy/policy.h"
#include "master/search/numerics/linalg.h"

static void *create(const struct gaussian *start) {
    size_t dim = start->dim;
    struct cma *cma = NEW(struct cma, 1);
    double sigma = gaussian_spread(start), *shape = memory_new(dim * dim, sizeof(double));
    vector_add(dim * dim, shape, 1 / (sigma * sigma), start->covariance);
    cma_init(cma, dim, start->mean, sigma, shape);
    free(shape);
    return cma;
}

static void destroy(void *state) {
    cma_free(state);
    free(state);
}

static bool update(void *state, const struct policy_plan *plan, const struct pool *batch,
                   struct gaussian *gaussian) {
    (void)plan;
    struct cma *cma = state;
    const double **ranked = NEW(const double *, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        ranked[i] = pool_point(batch, i);
    cma_update(cma, batch->count, ranked);
    free(ranked);
    vector_copy(cma->dim, gaussian->mean, cma->mean);
    cma_covariance(cma, gaussian->covariance);
    gaussian_factorize(gaussian);
    return true;
}

static void transfer(void *state, struct codec *codec, const struct history *history) {
    (void)history;
    cma_transfer(state, codec);
}

const struct policy_rule cma_es_rule = {cma_default_population, create, destroy, update, transfer};
