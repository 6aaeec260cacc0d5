/* Goes on with a basin that was paused, where a model got stuck, or that is in doubt. */
#include "common/base/linalg.h"
#include "master/search/starts/revisits.h"

/* An optimum that misses a tie by fewer tolerances may have converged too soon. */
static const double near_miss = 100;
/* A model can be stuck at the very tip of a cone, which only a policy can confirm. That is tried
 * within this share of the span from the best, with a spread between these. */
static const double tip_share = 0.01, least_tip_spread = 0.01, most_tip_spread = 0.03;
enum { FITS_BEFORE_POLICY = 6 };
/* A run that is settling gives up on a basin that has been resumed this often. */
enum { MOST_LAST_RESUMES = 4 };
/* How much wider a resumed model and a policy at a tip start than where they stopped. */
static const double model_widening = 3, tip_widening = 10;
/* Each resume makes a descent this many times as patient, and its next one less likely. */
static const double patience_growth = 30, resume_penalty = 3;
static const double resumed_eagerness = 0.5, wanted_priority = 1000, least_gap = 0.1;

/* Wanted basins come first. Of the others, those whose forecast came closest to their shortfall. */
static void note_paused(void *state, struct start_context *context, const struct descent *descent,
                        bool own) {
    (void)own;
    const struct registry *registry = context->registry;
    if (descent->basin == NO_BASIN || !descent->first)
        return;
    const struct basin *basin = descent_basin(descent, registry);
    struct reward_scale scale = registry_scale(registry);
    struct seed seed = {.row = basin->row, .basin = descent->basin};
    double shortfall = registry_shortfall(registry, descent->basin), resumes = basin->is.resumes;
    double gap = (scale.best - basin->is.reward) / scale.span;
    bool nearly_ties = basin->is.state == BASIN_CONVERGED && shortfall > 0 && resumes == 0 &&
                       shortfall < near_miss * basin->estimate.tolerance &&
                       basin->noise.reward == 0;
    bool on_tip = basin->is.state == BASIN_ROUGH && shortfall <= 0 && gap < tip_share &&
                  registry->curved_region == NO_BASIN &&
                  component_on(context->core, COMPONENT_POLICY);
    /* Of those that found nothing feasible, only the nearest miss is worth refining. */
    const struct history *history = &context->core->history;
    bool unconfirmed = basin_stands(basin) && basin->is.doubtful;
    if ((basin->is.state != BASIN_PAUSED && !nearly_ties && !on_tip && !unconfirmed) ||
        (history->violations[basin->row] > 0 && basin->row != history->best && !unconfirmed))
        return;
    /* Most evaluations on a rim fail, so one that falls short gets a single second chance. */
    if (basin->estimate.on_rim && shortfall > 0 && resumes > 0)
        return;
    if (shortfall <= 0)
        seed.priority = wanted_priority - resumes - fmax(gap, 0);
    else if (!nearly_ties)
        seed.priority = log(fmin(basin->estimate.remaining / shortfall, 1) /
                            (shortfall / scale.span + least_gap)) -
                        resume_penalty * resumes;
    seed_queue_insert(&((struct revisits *)state)->queue, seed);
}

static double prior_of_resume(const void *state, const struct start_context *context) {
    const struct seed_queue *queue = &((const struct revisits *)state)->queue;
    if (!queue->count)
        return 0;
    if (context->core->mode != MODE_SEARCH &&
        (queue->heap[0].priority < wanted_priority - MOST_LAST_RESUMES))
        return 0;
    /* A fit that is stuck at a kink gets other starts first, which cost far less than a policy. */
    if (context->core->problem.n_residuals && !revisits_are_late(context->core) &&
        context->features->descents < FITS_BEFORE_POLICY &&
        (context->registry->basins[queue->heap[0].basin].is.state == BASIN_ROUGH ||
         core_is_underdetermined(context->core)))
        return 0;
    if (!registry_wants(context->registry, queue->heap[0].basin))
        return revisits_prior(context->core, false);
    return revisits_prior(context->core, true) /
           pow(1 + context->registry->basins[queue->heap[0].basin].is.resumes, 2);
}

static enum offer_kind offer_resume(void *state, struct start_context *context,
                                    struct offer *offer) {
    struct search_core *core = context->core;
    struct seed seed;
    if (!seed_queue_take_current(&((struct revisits *)state)->queue, context->registry, &seed))
        return OFFER_NONE;
    const struct basin *basin = &context->registry->basins[seed.basin];
    bool rough = basin->is.state == BASIN_ROUGH || core->history.violations[basin->row] > 0;
    double spread = (basin->estimate.population ? 1 : model_widening) * basin->estimate.spread;
    if (rough)
        spread = clamp(tip_widening * spread, least_tip_spread, most_tip_spread);
    offer_descent(offer, core, seed.row, spread * sqrt((double)core->problem.dim));
    if (rough || basin->estimate.population)
        offer->solver = &cma_solver;
    /* Only a model can keep a margin from a noisy constraint. */
    if (basin->is.doubtful)
        offer->solver = &model_solver;
    offer->plan.population = basin->estimate.population;
    /* A confirmed mean is not given up for a descent that may end worse. */
    offer->plan.basin = basin->is.repeats && !basin->is.doubtful ? NO_BASIN : seed.basin;
    offer->plan.like = rough ? NO_BASIN : seed.basin;
    offer->plan.eagerness = resumed_eagerness;
    offer->plan.patience = pow(patience_growth, basin->is.resumes + 1);
    return OFFER_DESCENT;
}

const struct start resume_start = {.size = sizeof(struct revisits),
                                   .first_cost = 2,
                                   .finishes = true,
                                   .prior = prior_of_resume,
                                   .offer = offer_resume,
                                   .take_descent = note_paused,
                                   .transfer = revisits_transfer,
                                   .release = revisits_release};
