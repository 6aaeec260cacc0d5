/* Near the end of a noisy run the finalists are simulated afresh, as the means that made them
 * finalists were lucky. So are those that seemed exact, as a descent can converge by chance. The
 * state's count is the ending for which they have been chosen. */
#include "common/base/memory.h"
#include "master/search/basins/list.h"
#include "master/search/starts/revisits.h"

/* Tells the end of one budget, or one early stop, from any other. */
static uint64_t ending_of(const struct search_core *core) {
    return core->mode == MODE_CONFIRM ? ~core->mode_since : core->problem.budget;
}

static double prior_of_finalists(const void *state, const struct start_context *context) {
    const struct revisits *finalists = state;
    const struct search_core *core = context->core;
    bool due = context->registry->seen.noisy && finalists->count != ending_of(core) &&
               (core->mode == MODE_CONFIRM || core_budget_left(core) <= noise_final_reserve(core));
    return due || finalists->queue.count ? INFINITY : 0;
}

/* A twin that the list has dropped would come back with its lucky mean, once the fresh one is
 * worse. */
static void merge_twins(struct registry *registry, size_t count, const struct optimum *optima) {
    double reach = sameness_default_reach(registry->core);
    for (size_t index = 0; index < registry->count; index++) {
        const struct basin *basin = &registry->basins[index];
        bool listed = false, near = false;
        if (!basin->is.repeats || !registry_is_current(registry, index, basin->row))
            continue;
        for (const struct optimum *each = optima; each < optima + count; each++) {
            listed |= each->cluster == (int32_t)index;
            near |= each->converged && core_distance(registry->core, each->row, basin->row) < reach;
        }
        if (near && !listed)
            registry_settle(registry, index, BASIN_MERGED);
    }
}

static void choose_finalists(struct revisits *finalists, const struct start_context *context) {
    const struct search_core *core = context->core;
    struct optimum *optima = NULL;
    size_t count = list_optima(context->registry, 0, 0, NULL, &optima);
    double most =
        fmin(core_budget_left(core), noise_final_reserve(core)) / (double)noise_repeat_count(core);
    for (size_t i = 0; i < count && (double)finalists->queue.count + 1 <= most; i++)
        if (optima[i].cluster != NO_CLUSTER)
            seed_queue_insert(
                &finalists->queue,
                (struct seed){optima[i].row, (size_t)optima[i].cluster, .priority = -(double)i});
    merge_twins(context->registry, count, optima);
    finalists->count = ending_of(core);
    free(optima);
}

static enum offer_kind offer_finalist(void *state, struct start_context *context,
                                      struct offer *offer) {
    struct revisits *finalists = state;
    struct seed seed;
    if (!finalists->queue.count)
        choose_finalists(finalists, context);
    if (!seed_queue_take_current(&finalists->queue, context->registry, &seed))
        return OFFER_NONE;
    offer_descent(offer, context->core, seed.row, 0);
    offer->solver = NULL;
    offer->plan.basin = seed.basin;
    return OFFER_DESCENT;
}

const struct start finalist_start = {.size = sizeof(struct revisits),
                                     .finishes = true,
                                     .prior = prior_of_finalists,
                                     .offer = offer_finalist,
                                     .transfer = revisits_transfer,
                                     .release = revisits_release};
