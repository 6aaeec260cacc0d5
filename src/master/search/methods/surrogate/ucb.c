#include "master/search/methods/surrogate/ucb.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* A larger training set predicts better, at the cube of its size in steps. Once it is full, it
 * keeps the exploration and the most recent samples. */
enum { MOST_EXPLORED = 128, CAPACITY = 192, RECENT = 24 };
/* In ranges of the exploration. A reward far above them would swamp the rest of the fit. */
static const double highest_value = 10;

struct ucb *ucb_create(const struct search_problem *problem) {
    struct ucb *ucb = NEW(struct ucb, 1);
    ucb->surrogate =
        problem->options.surrogate == SURROGATE_GP ? &gp_surrogate : &network_surrogate;
    ucb->model = ucb->surrogate->create(problem->dim, CAPACITY);
    ucb->optimism = problem->options.optimism;
    ucb->training.dim = problem->dim;
    return ucb;
}

void ucb_destroy(struct ucb *ucb) {
    if (!ucb)
        return;
    ucb->surrogate->destroy(ucb->model);
    pool_free(&ucb->training);
    free(ucb);
}

/* The exploration's rewards map to [0, 1]. An infeasible sample counts as the worst of them. */
static struct training_set training_set(const struct ucb *ucb, double *values) {
    double range = ucb->highest / 2 - ucb->lowest / 2;
    for (size_t i = 0; i < ucb->training.count; i++) {
        const struct individual *individual = &ucb->training.individuals[i];
        double value = (individual->reward / 2 - ucb->lowest / 2) / range;
        values[i] = individual->violation > 0 ? 0 : clamp(value, 0, highest_value);
    }
    return (struct training_set){ucb->training.count, ucb->training.points, values};
}

void ucb_restart(struct ucb *ucb, const struct pool *samples, struct rng *rng) {
    ucb->explored = samples->count < MOST_EXPLORED ? samples->count : MOST_EXPLORED;
    ucb->training.count = ucb->updates = 0;
    ucb->highest = ucb->lowest = samples->individuals[0].reward;
    for (size_t i = 0; i < ucb->explored; i++) {
        size_t index = i * samples->count / ucb->explored;
        pool_add(&ucb->training, pool_point(samples, index), samples->individuals[index]);
        if (samples->individuals[index].violation == 0)
            ucb->lowest = samples->individuals[index].reward;
    }
    double values[CAPACITY];
    struct training_set set = training_set(ucb, values);
    ucb->surrogate->fit(ucb->model, &set, rng);
}

void ucb_learn(struct ucb *ucb, const double *point, struct individual individual) {
    struct pool *training = &ucb->training;
    bool full = training->count == CAPACITY;
    if (full) {
        for (size_t i = 0; i < RECENT; i++) {
            size_t from = CAPACITY - RECENT + i;
            pool_set(training, ucb->explored + i, pool_point(training, from),
                     training->individuals[from]);
        }
        training->count = ucb->explored + RECENT;
    }
    pool_add(training, point, individual);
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

bool ucb_decides_for(const struct descent *descent) {
    return descent && descent->run.solver == &policy_solver && descent->phase == PHASE_SOLVE &&
           !descent->batch.issued;
}

/* Best first, by their best samples. */
static size_t rank_policies(const struct descents *descents, size_t *places) {
    struct descent *const *all = descents->all;
    size_t count = 0;
    for (size_t place = 0; place < descents->count; place++) {
        if (!ucb_decides_for(all[place]))
            continue;
        size_t rank = count++;
        for (; rank > 0 && history_better(&descents->core->history, all[place]->best,
                                          all[places[rank - 1]]->best);
             rank--)
            places[rank] = places[rank - 1];
        places[rank] = place;
    }
    return count;
}

size_t ucb_choose_descent(struct ucb *ucb, struct descents *descents) {
    const struct history *history = &descents->core->history;
    size_t *places = NEW(size_t, descents->count), count = rank_policies(descents, places);
    for (; count > descents->core->problem.options.max_clusters; count--) {
        registry_settle(descents->registry, descents->all[places[count - 1]]->basin, BASIN_PAUSED);
        descents_remove(descents, places[count - 1]);
    }
    size_t chosen = count ? places[0] : descents->count;
    if (count > 1) {
        double *means = NEW(double, count * history->dim);
        for (size_t k = 0; k < count; k++)
            vector_copy(history->dim, means + k * history->dim,
                        policy_solver.centre(descents->all[places[k]]->run.state));
        chosen = places[ucb_choose(ucb, count, means)];
        size_t best = descents->all[chosen]->best;
        ucb_learn(ucb, history_point(history, best), individual_at(history, best));
        free(means);
    }
    ucb->updates += count > 0;
    free(places);
    return chosen;
}

void ucb_transfer(struct ucb *ucb, const struct history *history, struct codec *codec) {
    pool_transfer(&ucb->training, history, codec);
    CODEC_VALUE(codec, ucb->updates);
    codec_require(codec, ucb->training.count <= CAPACITY);
    codec_index(codec, &ucb->explored, MOST_EXPLORED + 1);
    CODEC_VALUE(codec, ucb->highest);
    CODEC_VALUE(codec, ucb->lowest);
    ucb->surrogate->transfer(ucb->model, codec);
}
