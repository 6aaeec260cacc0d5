/* The cross-entropy method (section 3.3.1 of the report): the elite share of a batch gets equal
 * weights. Its fully adaptive form, FACE (de Boer and others 2005), keeps the number of elites and
 * starts from a small batch, which grows until its best or its worst elite has improved. */
#include "common/base/memory.h"
#include "master/search/local/policy/policy.h"
#include "master/search/local/policy/regression.h"
#include "master/search/numerics/linalg.h"

/* FACE's batch runs from half the plain one to four times it. */
enum { FACE_SHRINK = 2, FACE_GROWTH = 8 };

struct levels {
    struct member best, threshold;
};

static size_t default_batch(size_t dim) {
    return 40 + 5 * dim;
}

static size_t count_elites(double share, size_t count) {
    return (size_t)ceil(share * (double)count);
}

static void fit_elites(const struct pool *batch, size_t elites, struct gaussian *gaussian) {
    double *weights = NEW(double, batch->count);
    vector_fill(elites, weights, 1);
    struct weighted_points data = usable_points(batch, weights);
    regression_update(gaussian, &data, false);
    free(weights);
}

static bool update(void *state, const struct policy_plan *plan, const struct pool *batch,
                   struct gaussian *gaussian) {
    (void)state;
    fit_elites(batch, count_elites(plan->elite, usable_points(batch, NULL).count), gaussian);
    return true;
}

const struct policy_rule cross_entropy_rule = {.default_batch = default_batch, .update = update};

static size_t adaptive_batch(size_t dim) {
    return default_batch(dim) / FACE_SHRINK;
}

static void *adaptive_create(const struct gaussian *start) {
    (void)start;
    struct levels *levels = NEW(struct levels, 1);
    *levels = (struct levels){NO_MEMBER, NO_MEMBER};
    return levels;
}

static bool adaptive_update(void *state, const struct policy_plan *plan, const struct pool *batch,
                            struct gaussian *gaussian) {
    struct levels *last = state;
    size_t usable = usable_points(batch, NULL).count;
    size_t elites = count_elites(fmin(FACE_SHRINK * plan->elite, 0.5),
                                 usable < plan->batch ? usable : plan->batch);
    struct levels now = {batch->members[0], batch->members[elites - 1]};
    bool improved =
        member_better(&now.best, &last->best) || member_better(&now.threshold, &last->threshold);
    if ((!improved || usable < plan->batch) && batch->count < FACE_GROWTH * plan->batch)
        return false;
    *last = now;
    fit_elites(batch, elites, gaussian);
    return true;
}

static void adaptive_transfer(void *state, struct codec *codec, const struct history *history) {
    struct levels *levels = state;
    member_transfer(&levels->best, codec, history);
    member_transfer(&levels->threshold, codec, history);
}

const struct policy_rule adaptive_cross_entropy_rule = {adaptive_batch, adaptive_create, free,
                                                        adaptive_update, adaptive_transfer};
