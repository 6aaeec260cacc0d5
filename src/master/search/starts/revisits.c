/* Four kinds of start that come back to what is known, so that the list is finished and true. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/check.h"
#include "master/search/basins/list.h"
#include "master/search/basins/proof.h"
#include "master/search/basins/regions.h"
#include "master/search/core/domain.h"
#include "master/search/starts/start.h"

/* After this share of the budget, finishing what is known beats starting anew. */
static const double late_share = 0.8;
/* Priors, early and late in a run: for a wanted basin, and for any other. */
static const double wanted_priors[] = {3, 100}, other_priors[] = {0.05, 1};
/* The same for the proof of a tentative optimum, before and after this share of the budget. */
static const double proof_priors[] = {0.2, 5}, proof_share = 0.3;
/* The prior of checks for flatness halves after this many. */
static const double many_checks = 7;
static const double suspicious_crowd = 5;
/* A policy that checks starts this share of the shift wide, or it would forget where it began. */
static const double check_policy_radius = 0.3;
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
/* The first spread around a best sample that no descent has gone on from. */
static const double best_sample_spread = 0.02;

static bool is_late(const struct search_core *core) {
    return core->mode != MODE_SEARCH ||
           (double)core->spent > late_share * (double)core->problem.budget;
}

struct revisits {
    struct seed_queue queue;
    uint64_t count; /* checks made; or the ending whose finalists have been chosen */
};

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct revisits *revisits = state;
    seed_queue_transfer(&revisits->queue, context->registry, true, codec);
    CODEC_VALUE(codec, revisits->count);
}

static void release(void *state) {
    seed_queue_free(&((struct revisits *)state)->queue);
}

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
    if (context->core->problem.n_residuals && !is_late(context->core) &&
        context->features->descents < FITS_BEFORE_POLICY &&
        (context->registry->basins[queue->heap[0].basin].is.state == BASIN_ROUGH ||
         core_is_underdetermined(context->core)))
        return 0;
    if (!registry_wants(context->registry, queue->heap[0].basin))
        return other_priors[is_late(context->core)];
    return wanted_priors[is_late(context->core)] /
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
                                   .transfer = transfer,
                                   .release = release};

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
    else if (check == CHECK_NEARBY && basin->is.returns)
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
        return wanted_priors[is_late(core)];
    /* Policies leave few optima, so there two are reason enough for the first checks. */
    if (context->registry->basins[checks->queue.heap[0].basin].estimate.population &&
        checks->queue.count > 1 && !checks->count)
        return wanted_priors[is_late(core)];
    /* A crowd of optima that outgrows the checks may be one continuum. */
    if ((double)checks->queue.count >=
        ldexp(suspicious_crowd, (int)fmin((double)checks->count, 30)))
        return wanted_priors[is_late(core)];
    double proof_prior =
        proof_priors[(double)core->spent > proof_share * (double)core->problem.budget];
    double fading = 1 / (1 + (double)checks->count / many_checks);
    if (checks->queue.heap[0].priority > 1)
        return proof_prior;
    /* An optimum's first check also shows up a saddle. */
    return fading *
           fmax(other_priors[is_late(core)],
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
                                  .transfer = transfer,
                                  .release = release};

/* A probe or a lone sample can beat every optimum. The state is the last such row, plus one. */
static double prior_of_best_sample(const void *state, const struct start_context *context) {
    const struct registry *registry = context->registry;
    const struct history *history = &context->core->history;
    size_t best = history->best;
    if (registry->seen.noisy || !registry->optima.count || best + 1 == *(const uint64_t *)state ||
        !(history->rewards[best] > registry->seen.best + registry->seen.best_tolerance))
        return 0;
    for (size_t i = 0; i < context->descents->count; i++)
        if (context->descents->all[i] && descent_holds(context->descents->all[i], best))
            return 0;
    return wanted_priors[is_late(context->core)];
}

static enum offer_kind offer_best_sample(void *state, struct start_context *context,
                                         struct offer *offer) {
    const struct search_core *core = context->core;
    *(uint64_t *)state = core->history.best + 1;
    offer_descent(offer, core, core->history.best,
                  best_sample_spread * sqrt((double)core->problem.dim));
    return OFFER_DESCENT;
}

const struct start best_sample_start = {.size = sizeof(uint64_t),
                                        .first_cost = 2,
                                        .finishes = true,
                                        .prior = prior_of_best_sample,
                                        .offer = offer_best_sample};

/* Tells the end of one budget, or one early stop, from any other. */
static uint64_t ending_of(const struct search_core *core) {
    return core->mode == MODE_CONFIRM ? ~core->mode_since : core->problem.budget;
}

/* Near the end of a noisy run the finalists are simulated afresh, as the means that made them
 * finalists were lucky. So are those that seemed exact, as a descent can converge by chance. */
static double prior_of_finalists(const void *state, const struct start_context *context) {
    const struct revisits *finalists = state;
    const struct search_core *core = context->core;
    bool due = context->registry->seen.noisy && finalists->count != ending_of(core) &&
               (core->mode == MODE_CONFIRM || core_budget_left(core) <= noise_final_reserve(core));
    return due || finalists->queue.count ? INFINITY : 0;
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
                                     .transfer = transfer,
                                     .release = release};
