/* A scan of each parameter from the best point, where there are many basins. It pays where the
 * parameters act more or less separately, as in parts of a machine that share little. Two samples
 * test that: they swap a random half of the parameters between two known points, which keeps the
 * sum of such costs:
 *
 *     f(a1, b2) + f(b1, a2) = f(a1, a2) + f(b1, b2) */
#include "common/base/linalg.h"
#include "master/search/descent/features.h"
#include "master/search/starts/start.h"

/* Its tests cost little, and a scan that passes them is the quickest way on. */
static const double due_prior = 450;
/* After a failed test or an earlier scan, it can still pay where the terms nearly add up. */
static const double later_prior = 5;
/* A test passes if its two sides differ by at most this share of what the swap changed. */
static const double most_coupling = 0.1;
enum { TESTS = 2, CANDIDATES = 100 };

struct scan {
    uint64_t parents[2], children[2]; /* rows */
    uint64_t offered, answered;       /* children, over all tests */
    uint64_t swap;                    /* a bit for each parameter, repeating */
    uint64_t tested, running;
    uint64_t scans, losses; /* the second counts those in a row that gained nothing */
    double scanned;         /* the best reward when the last began */
};

static double prior(const void *state, const struct start_context *context) {
    const struct scan *scan = state;
    const struct registry *registry = context->registry;
    bool waiting = scan->running || (scan->offered % 2 == 0 && scan->answered < scan->offered);
    if (waiting || !registry->optima.count || registry->seen.noisy ||
        context->core->history.n_constraints || registry_lead_is_shared(registry) ||
        !component_on(context->core, COMPONENT_SCAN))
        return 0;
    double many = features_many_basins(context->descents);
    if (!scan->tested)
        return due_prior * (many + context->features->roughness + context->features->ripples);
    bool is_new = !scan->scans ||
                  registry->seen.best > scan->scanned + SLIGHT_GAIN * registry->seen.best_tolerance;
    return is_new
               ? later_prior * (1 + many) * context->features->ripples / (1 + (double)scan->losses)
               : 0;
}

/* The best point, and the farthest from it of some others. */
static void choose_parents(struct scan *scan, struct search_core *core) {
    const struct history *history = &core->history;
    size_t best = history->best, farthest = best;
    for (int tries = 0; tries < CANDIDATES; tries++) {
        size_t row = rng_below(&core->rng, history->count);
        if (row_succeeded(history, row) &&
            history_distance(history, best, row) > history_distance(history, best, farthest))
            farthest = row;
    }
    scan->parents[0] = best;
    scan->parents[1] = farthest;
    /* The first two parameters part, so that neither half is empty. */
    scan->swap = rng_bits(&core->rng) << 2 | 1;
}

static enum offer_kind offer_scan(void *state, struct start_context *context, struct offer *offer) {
    struct scan *scan = state;
    struct search_core *core = context->core;
    if (scan->tested || scan->answered / 2 == TESTS) {
        scan->tested = scan->running = true;
        scan->scans++;
        scan->scanned = core->history.rewards[core->history.best];
        offer_descent(offer, core, core->history.best, start_radius(core, INFINITY));
        offer->solver = &scan_solver;
        offer->plan.eagerness = 0;
        offer->plan.thorough = true;
        return OFFER_DESCENT;
    }
    size_t child = scan->offered++ % 2;
    if (child == 0)
        choose_parents(scan, core);
    for (size_t i = 0; i < core->problem.dim; i++)
        offer->sample->point[i] =
            history_point(&core->history, scan->parents[(scan->swap >> i % 64 & 1) ^ child])[i];
    offer->sample->stage = STAGE_HOP;
    return OFFER_SAMPLE;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    struct scan *scan = state;
    const double *rewards = context->core->history.rewards;
    scan->children[scan->answered++ % 2] = outcome->row;
    scan->tested |= !row_succeeded(&context->core->history, outcome->row);
    if (scan->tested || scan->answered % 2)
        return;
    double child = rewards[scan->children[0]], first = rewards[scan->parents[0]],
           second = rewards[scan->parents[1]];
    double coupling = child + rewards[scan->children[1]] - first - second;
    scan->tested =
        !(fabs(coupling) < most_coupling * fmin(fabs(child - first), fabs(child - second)));
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    struct scan *scan = state;
    if (!own)
        return;
    double gain = context->core->history.rewards[descent->best] - scan->scanned;
    scan->losses =
        gain > SLIGHT_GAIN * context->registry->seen.best_tolerance ? 0 : scan->losses + 1;
    scan->running = false;
}

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct scan *scan = state;
    size_t rows = context->core->history.count;
    CODEC_VALUE(codec, *scan);
    codec_require(codec, scan->tested || (!scan->offered && !scan->answered) ||
                             (scan->parents[0] < rows && scan->parents[1] < rows &&
                              scan->children[0] < rows && scan->children[1] < rows));
}

const struct start scan_start = {.size = sizeof(struct scan),
                                 .first_cost = 30,
                                 .prior = prior,
                                 .offer = offer_scan,
                                 .take_sample = take_sample,
                                 .take_descent = take_descent,
                                 .transfer = transfer};
