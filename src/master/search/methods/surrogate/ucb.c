#include "master/search/methods/surrogate/ucb.h"

#include "common/base/memory.h"
#include "master/search/numerics/linalg.h"

enum { MOST_SURVEYED = 128, CAPACITY = 192, RECENT = 24 };

void ucb_init(struct ucb *ucb, const struct surrogate *surrogate, size_t dim, double optimism) {
    *ucb = (struct ucb){.surrogate = surrogate,
                        .model = surrogate->create(dim, CAPACITY),
                        .optimism = optimism,
                        .training.dim = dim};
}

void ucb_free(struct ucb *ucb) {
    ucb->surrogate->destroy(ucb->model);
    pool_free(&ucb->training);
}

/* The survey's rewards map to [0, 1]. An infeasible sample counts as the worst of them. */
static struct training_set training_set(const struct ucb *ucb, double *values) {
    double range = ucb->highest / 2 - ucb->lowest / 2;
    for (size_t i = 0; i < ucb->training.count; i++) {
        const struct member *member = &ucb->training.members[i];
        double value = (member->reward / 2 - ucb->lowest / 2) / range;
        values[i] = member->violation > 0 ? 0 : clamp(value, 0, 10);
    }
    return (struct training_set){ucb->training.count, ucb->training.points, values};
}

void ucb_survey(struct ucb *ucb, const struct pool *samples, struct rng *rng) {
    ucb->surveyed = samples->count < MOST_SURVEYED ? samples->count : MOST_SURVEYED;
    ucb->training.count = 0;
    ucb->highest = ucb->lowest = samples->members[0].reward;
    for (size_t i = 0; i < ucb->surveyed; i++) {
        size_t index = i * samples->count / ucb->surveyed;
        pool_add(&ucb->training, pool_point(samples, index), samples->members[index]);
        if (samples->members[index].violation == 0)
            ucb->lowest = samples->members[index].reward;
    }
    double values[CAPACITY];
    struct training_set set = training_set(ucb, values);
    ucb->surrogate->fit(ucb->model, &set, rng);
}

void ucb_learn(struct ucb *ucb, const double *point, struct member member) {
    struct pool *training = &ucb->training;
    bool full = training->count == CAPACITY;
    if (full) {
        for (size_t i = 0; i < RECENT; i++) {
            size_t from = CAPACITY - RECENT + i;
            pool_set(training, ucb->surveyed + i, pool_point(training, from),
                     training->members[from]);
        }
        training->count = ucb->surveyed + RECENT;
    }
    pool_add(training, point, member);
    double values[CAPACITY];
    struct training_set set = training_set(ucb, values);
    ucb->surrogate->refresh(ucb->model, &set, !full);
}

size_t ucb_choose(const struct ucb *ucb, size_t count, const double *points) {
    double *bounds = NEW(double, 2 * count), *variances = bounds + count;
    ucb->surrogate->predict(ucb->model, count, points, bounds, variances);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        bounds[i] += ucb->optimism * sqrt(variances[i]);
        chosen = bounds[i] > bounds[chosen] ? i : chosen;
    }
    free(bounds);
    return chosen;
}

void ucb_transfer(struct ucb *ucb, struct codec *codec, const struct history *history) {
    pool_transfer(&ucb->training, codec, history);
    codec_require(codec, ucb->training.count <= CAPACITY);
    codec_index(codec, &ucb->surveyed, MOST_SURVEYED + 1);
    CODEC_VALUE(codec, ucb->highest);
    CODEC_VALUE(codec, ucb->lowest);
    ucb->surrogate->transfer(ucb->model, codec);
}
