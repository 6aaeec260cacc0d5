/* A descent from the bottom of the trend that the known optima lie on: a Gaussian process through
 * their rewards does not see the ripples between them. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/local/policy/preselection.h"
#include "master/search/starts/start.h"

static const double prior_per_ripples = 6;
/* The trend is fitted again once the optima have grown by this factor. */
static const double refit_growth = 1.15;
/* Steps of the hill climb in the fit's likelihood, and generations, for each parameter and two
 * more, of the search for its bottom. */
enum { TUNING_STEPS = 12, GENERATIONS = 10, MOST_OPTIMA = 200 };
/* The descent's first radius, as a share of the distance to the nearest optimum. */
static const double radius_share = 0.1;

struct trend {
    uint64_t fitted;  /* the number of optima at the last fit */
    uint64_t landing; /* one more than the row to descend from, or 0 */
};

static double prior(const void *state, const struct start_context *context) {
    const struct trend *trend = state;
    size_t count = context->registry->optima.count;
    bool due = count > context->core->problem.dim + 3 &&
               (double)count >= refit_growth * (double)trend->fitted &&
               !registry_lead_is_shared(context->registry);
    return (due || trend->landing) && component_on(context->core, COMPONENT_TREND)
               ? prior_per_ripples * context->features->ripples
               : 0;
}

/* Moves the policy to the model's best point. */
static void climb(const struct preselection *model, struct ranker *ranker, struct cma *policy) {
    size_t dim = policy->dim, count = cma_default_population(dim);
    double *points = NEW(double, count *dim);
    struct draw *guesses = NEW(struct draw, count);
    const double **ranked = memory_new(count, sizeof *ranked);
    for (size_t generation = 0; generation < GENERATIONS * (dim + 2); generation++) {
        for (size_t k = 0; k < count; k++) {
            cma_sample(policy, &ranker->core->rng, points + k * dim);
            vector_clamp_to_cube(dim, points + k * dim);
            guesses[k] = (struct draw){points + k * dim, 0,
                                       preselection_predict(model, ranker, points + k * dim)};
        }
        draws_sort(count, guesses);
        for (size_t k = 0; k < count; k++)
            ranked[k] = guesses[k].point;
        cma_update(policy, count, ranked);
    }
    free(points);
    free(guesses);
    free(ranked);
}

static bool find_bottom(const struct registry *registry, double *point) {
    struct search_core *core = registry->core;
    const double *best = history_point(&core->history, core->history.best);
    struct row_match optima[MOST_OPTIMA];
    size_t count = registry_nearest(registry, row_query_near(best), MOST_OPTIMA, optima),
           rows[MOST_OPTIMA];
    struct preselection model;
    struct ranker ranker;
    struct cma policy;
    if (!count)
        return false;
    preselection_init(&model);
    model.rows = rows;
    for (size_t k = 0; k < count; k++)
        if (core->history.violations[optima[k].row] == 0)
            rows[model.count++] = optima[k].row;
    ranker_init(&ranker, core);
    cma_init(&policy, core->problem.dim, best,
             sqrt(optima[count / 2].distance2 / (double)core->problem.dim) + 1e-9, NULL);
    bool fitted = true;
    for (int step = 0; step < TUNING_STEPS && fitted; step++)
        fitted = preselection_fit(&model, &ranker, &policy);
    if (fitted)
        climb(&model, &ranker, &policy);
    vector_copy(core->problem.dim, point, policy.mean);
    cma_free(&policy);
    ranker_free(&ranker);
    return fitted && domain_repair(&core->problem, point);
}

static enum offer_kind offer_trend(void *state, struct start_context *context,
                                   struct offer *offer) {
    struct trend *trend = state;
    const struct history *history = &context->core->history;
    size_t row = trend->landing - 1;
    struct row_match nearest;
    trend->landing = 0;
    if (row < history->count && row_succeeded(history, row) &&
        registry_nearest(context->registry, row_query_near(history_point(history, row)), 1,
                         &nearest)) {
        offer_descent(offer, context->core, row,
                      start_radius(context->core, radius_share * sqrt(nearest.distance2) + 1e-9));
        return OFFER_DESCENT;
    }
    trend->fitted = context->registry->optima.count;
    if (history->best == NO_ROW || !find_bottom(context->registry, offer->sample->point))
        return OFFER_NONE;
    offer->sample->stage = STAGE_HOP;
    return OFFER_SAMPLE;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    (void)context;
    if (outcome->fresh)
        ((struct trend *)state)->landing = outcome->row + 1;
}

const struct start trend_start = {.size = sizeof(struct trend),
                                  .first_cost = 2,
                                  .prior = prior,
                                  .offer = offer_trend,
                                  .take_sample = take_sample};
