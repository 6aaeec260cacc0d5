#include "common/base/memory.h"
#include "master/search/methods/surrogate/surrogate.h"
#include "master/search/numerics/gp.h"

/* More steps fit better, at count^3 each. With fewer points for each axis, they share one length.
 */
enum { TUNING_STEPS = 20, POINTS_PER_LENGTH = 8 };

static void *create(size_t dim, size_t capacity) {
    struct gp *gp = NEW(struct gp, 1);
    gp_init(gp, dim, capacity);
    return gp;
}

static void destroy(void *model) {
    gp_free(model);
    free(model);
}

static void fit(void *model, const struct training_set *set, struct rng *rng) {
    (void)rng;
    struct gp *gp = model;
    gp_tune(gp, set->count, set->points, set->values, TUNING_STEPS,
            set->count >= POINTS_PER_LENGTH * gp->dim);
}

static void refresh(void *model, const struct training_set *set, bool appended) {
    struct gp *gp = model;
    size_t last = set->count - 1;
    if (appended)
        gp_add(gp, set->points + last * gp->dim, set->values[last]);
    else
        gp_train(gp, set->count, set->points, set->values);
}

static void predict(const void *model, size_t count, const double *points, double *means,
                    double *variances) {
    gp_predict(model, count, points, means, variances);
}

static void transfer(void *model, struct codec *codec) {
    gp_transfer(model, codec);
}

const struct surrogate gp_surrogate = {create, destroy, fit, refresh, predict, transfer};
