/* Descents from beside an optimum, to prove it or to find a continuum. The state counts them. */
#include "master/search/basins/check.h"
#include "master/search/basins/proof.h"
#include "master/search/basins/regions.h"
#include "master/search/starts/revisits.h"

/* The prior for the proof of a tentative optimum, before and after this share of the budget. */
static const double proof_priors[] = {0.03, 5}, proof_share = 0.3;
/* The prior of checks for flatness halves after this many. */
static const double many_checks = 7;
/* So many unchecked optima, twice as many after each check, may be one continuum. */
static const double suspicious_crowd = 5;
/* A policy that checks starts this share of the shift wide, or it would forget where it began. */
static const double check_policy_radius = 0.3;

/* A sign of flatness comes first, then the best tentative optima, then other first checks. */
static void queue_check(struct revisits *checks, struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    if (basin->is.state == BASIN_CONVERGED)
        proof_review(registry, index);
    if (basin->is.state != BASIN_CONVERGED)
        return;
    regions_review(registry, index);
    enum check check = check_next(registry, index);
    if (!check || !registry_wants(registry, index))
        return;
    struct reward_scale scale = registry_scale(registry);
    double priority = 1 / (1 + fabs(scale.best - basin->is.reward) / scale.span);
    if (check == CHECK_FAR)
        priority = INFINITY;
    else if (check == CHECK_NEARBY && basin->flat.returns)
        priority = -INFINITY;
    else
        priority += basin->estimate.tentative;
    seed_queue_insert(&checks->queue,
                      (struct seed){.row = basin->row, .basin = index, .priority = priority});
}

static bool is_under_check(const struct start_context *context, size_t basin) {
    for (size_t i = 0; i < context->descents->count; i++) {
        const struct descent *descent = context->descents->all[i];
        if (descent && descent->plan.check && descent->plan.like == basin)
            return true;
    }
    return false;
}

static void note_unchecked(void *state, struct start_context *context,
                           const struct descent *descent, bool own) {
    if (own)
        queue_check(state, context->registry, descent->plan.like);
    /* After the finalists' repeats no check may put a lucky mean in their place. */
    if (descent->basin == NO_BASIN || !descent->first)
        return;
    queue_check(state, context->registry, descent->basin);
    /* Its neighbours may have a new rival, or have come to be wanted. */
    struct row_match matches[MOST_COMPARED + 1];
    size_t count = descent_neighbours(descent, context->registry, NO_ROW, matches);
    for (size_t k = 0; k < count; k++)
        if (check_next(context->registry, matches[k].label) &&
            !is_under_check(context, matches[k].label) &&
            !seed_queue_has(&((struct revisits *)state)->queue, matches[k].label))
            queue_check(state, context->registry, matches[k].label);
}

static double prior_of_check(const void *state, const struct start_context *context) {
    const struct revisits *checks = state;
    const struct search_core *core = context->core;
    if (!checks->queue.count || (core->mode != MODE_SEARCH && checks->queue.heap[0].priority < 0))
        return 0;
    /* A sign of flatness is followed up at once, as it changes what the other descents mean. */
    if (checks->queue.heap[0].priority == INFINITY && context->registry->curved_region == NO_BASIN)
        return revisits_prior(core, true);
    /* Policies leave few optima, so there two are reason enough for the first checks. */
    if (context->registry->basins[checks->queue.heap[0].basin].estimate.population &&
        checks->queue.count > 1 && !checks->count)
        return revisits_prior(core, true);
    if ((double)checks->queue.count >=
        ldexp(suspicious_crowd, (int)fmin((double)checks->count, 30)))
        return revisits_prior(core, true);
    double proof_prior =
        proof_priors[core->mode != MODE_SEARCH || revisits_progress(core) > proof_share];
    double fading = 1 / (1 + (double)checks->count / many_checks);
    if (checks->queue.heap[0].priority > 1)
        return proof_prior;
    /* An optimum's first check also shows up a saddle. */
    return fading *
           fmax(revisits_prior(core, false),
                checks->queue.heap[0].priority > 0 && proof_prior > 1 ? fading * proof_prior : 0);
}

static enum offer_kind offer_check(void *state, struct start_context *context,
                                   struct offer *offer) {
    struct revisits *checks = state;
    struct seed seed;
    while (seed_queue_take_current(&checks->queue, context->registry, &seed)) {
        enum check check = check_next(context->registry, seed.basin);
        if (!check || !registry_wants(context->registry, seed.basin))
            continue;
        offer_check_of(offer, context, seed.basin, check,
                       check_shift(context->registry, seed.basin, check));
        if (offer->solver == &cma_solver)
            offer->plan.radius *= check_policy_radius;
        checks->count++;
        return OFFER_DESCENT;
    }
    return OFFER_NONE;
}

const struct start check_start = {.size = sizeof(struct revisits),
                                  .first_cost = 2,
                                  .finishes = true,
                                  .prior = prior_of_check,
                                  .offer = offer_check,
                                  .take_descent = note_unchecked,
                                  .transfer = revisits_transfer,
                                  .release = revisits_release};
