#include "master/search/methods/multistart.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/list.h"
#include "master/search/basins/shortlist.h"
#include "master/search/descent/descent.h"
#include "master/search/descent/features.h"
#include "master/search/methods/method.h"
#include "master/search/methods/surrogate/ucb.h"
#include "master/search/methods/ucb_allocation.h"
#include "master/search/starts/exploration.h"

/* A tag is an owner and a place in its batch. The owners are the starts, then the descents. */
enum { PLACE_BITS = 32 };
/* An optional point may outlive its batch and its descent, so its place is this plus its basin. */
static const size_t optional_place = 1U << 31;

/* A descent goes on until another start's bound is this many times its own start's. Less follows
 * the bounds more closely, and leaves more descents half done. */
static const double stickiness = 5;

struct multistart {
    struct search_core *core;
    struct method method;
    struct registry registry;
    struct descents descents;
    struct start_context context;
    const struct start *starts[MOST_STARTS];
    size_t n_starts;
    void *states[MOST_STARTS];
    struct allocation allocation;
    struct evidence evidence;
};

static void add_start(struct multistart *search, const struct start *start) {
    void *state = search->states[search->n_starts] = memory_new(1, start->size);
    search->starts[search->n_starts++] = start;
    if (start->init)
        start->init(state, &search->context);
}

static bool is_held_back(const struct multistart *search, size_t start) {
    return search->core->held_back && !search->starts[start]->serves_map;
}

void *multistart_tracks(struct multistart *search) {
    return search->states[search->n_starts - 1];
}

struct multistart *multistart_create(struct search_core *core) {
    struct multistart *search = NEW(struct multistart, 1);
    search->core = core;
    search->method = method_for(&core->problem.options);
    /* A method may fix the rule that its policies read from the options. */
    core->problem.options.policy = search->method.policy;
    registry_init(&search->registry, core);
    descents_init(&search->descents, &search->registry);
    search->context = (struct start_context){.core = core,
                                             .registry = &search->registry,
                                             .descents = &search->descents,
                                             .features = &search->descents.features,
                                             .method = &search->method};
    if (search->method.by_surrogate)
        search->context.ucb = ucb_create(&core->problem);
    exploration_init(&search->context);
    for (const struct start *const *start = search->method.starts; *start; start++)
        add_start(search, *start);
    if (core->problem.follows)
        add_start(search, &track_start);
    return search;
}

void multistart_destroy(struct multistart *search) {
    for (size_t i = 0; i < search->n_starts; i++) {
        if (search->starts[i]->release)
            search->starts[i]->release(search->states[i]);
        free(search->states[i]);
    }
    ucb_destroy(search->context.ucb);
    evidence_free(&search->evidence);
    exploration_free(&search->context);
    descents_free(&search->descents);
    registry_free(&search->registry);
    free(search);
}

static void advance(struct multistart *search, size_t place) {
    struct descent *descent = search->descents.all[place];
    descent_advance(descent, &search->descents);
    if (descent->phase != PHASE_DONE)
        return;
    features_note_descent(&search->descents, descent, search->starts[descent->owner]->typical);
    for (size_t i = 0; i < search->n_starts; i++)
        if (search->starts[i]->take_descent)
            search->starts[i]->take_descent(search->states[i], &search->context, descent,
                                            i == descent->owner);
    search->allocation.found[descent->owner] += features_credit(&search->descents, descent);
    evidence_note_descent(&search->evidence, &search->registry, descent);
    descents_remove(&search->descents, place);
}

static bool goes_before(const struct search_core *core, const struct descent *descent,
                        const struct descent *other) {
    int lead = descent_urgency(descent, core) - descent_urgency(other, core);
    return lead ? lead > 0 : descent->basin < other->basin;
}

/* The most urgent descent, or else the oldest with a point to offer, as one finished optimum is
 * worth more than two half done. One whose start has fallen far behind the best waits. */
static size_t choose_descent(const struct multistart *search, const double *bounds,
                             double best_bound) {
    struct descent *const *all = search->descents.all;
    size_t count = search->descents.count, chosen = count;
    bool closing = registry_is_closing(&search->registry);
    for (size_t place = 0; place < count; place++) {
        const struct descent *descent = all[place];
        if (!descent || descent->batch.issued == descent->batch.count ||
            is_held_back(search, descent->owner) ||
            (search->context.ucb && ucb_decides_for(descent)))
            continue;
        bool wrapping_up =
            descent->batch.is_test || descent->batch.repeat || descent->batch.issued || closing;
        double bound = bounds[descent->owner];
        if ((wrapping_up || bound == 0 || stickiness * bound >= best_bound) &&
            (chosen == count || goes_before(search->core, descent, all[chosen])))
            chosen = place;
    }
    return chosen;
}

static void issue(struct multistart *search, size_t place, struct candidate *candidate) {
    struct descent *descent = search->descents.all[place];
    struct batch *batch = &descent->batch;
    vector_copy(batch->dim, candidate->point, batch->points + batch->issued * batch->dim);
    size_t index = batch->issued < batch->count - batch->optional ? batch->issued
                                                                  : optional_place + descent->basin;
    batch->issued++;
    *candidate =
        (struct candidate){candidate->point, batch->stage,
                           descent->basin == NO_BASIN ? NO_CLUSTER : (int32_t)descent->basin,
                           (uint64_t)(MOST_STARTS + place) << PLACE_BITS | index, batch->repeat};
    allocation_charge(&search->allocation, descent->owner);
}

/* Returns the start with the highest. While a noisy run closes, no new descent could finish. */
static size_t find_bounds(const struct multistart *search, unsigned spent_offers, double *bounds) {
    bool closing = registry_is_closing(&search->registry);
    size_t best = 0;
    for (size_t i = 0; i < search->n_starts; i++) {
        const struct start *start = search->starts[i];
        double prior =
            spent_offers >> i & 1 ? 0 : start->prior(search->states[i], &search->context);
        if ((closing && !start->typical && isfinite(prior)) || is_held_back(search, i) ||
            (search->core->mode != MODE_SEARCH && !start->finishes))
            prior = 0;
        bounds[i] =
            allocation_bound(&search->allocation, search->core, i, prior, start->first_cost);
        best = bounds[i] > bounds[best] ? i : best;
    }
    return best;
}

static void begin_descent(struct multistart *search, const struct offer *offer, size_t start) {
    size_t place = descents_add(&search->descents, offer->solver, offer->plan, start);
    search->descents.all[place]->first_policy = offer->policy;
    advance(search, place);
}

bool multistart_ask(struct multistart *search, struct candidate *candidate) {
    double bounds[MOST_STARTS] = {0};
    for (unsigned spent_offers = 0;;) {
        size_t start = find_bounds(search, spent_offers, bounds);
        size_t place = choose_descent(search, bounds, bounds[start]);
        if (place == search->descents.count && search->context.ucb && isfinite(bounds[start]))
            place = ucb_choose_descent(search->context.ucb, &search->descents);
        if (place < search->descents.count) {
            issue(search, place, candidate);
            return true;
        }
        if (!(bounds[start] > 0))
            return false;
        struct offer offer = {.sample = candidate};
        candidate->tag = 0;
        enum offer_kind kind =
            search->starts[start]->offer(search->states[start], &search->context, &offer);
        if (kind == OFFER_SAMPLE) {
            candidate->tag |= (uint64_t)start << PLACE_BITS;
            allocation_charge(&search->allocation, start);
            return true;
        }
        if (kind == OFFER_NONE)
            spent_offers |= 1U << start;
        else
            begin_descent(search, &offer, start);
    }
}

/* A model's batch gives up its optional points for those that have come back since its last. */
static void close_batch(struct descent *descent, const struct history *history) {
    struct batch *batch = &descent->batch, *late = &descent->late;
    if (batch->stage != STAGE_MODEL)
        return;
    batch->count -= batch->optional;
    for (size_t i = 0; i < late->count; i++)
        batch_add_row(batch, history, late->rows[i]);
    late->count = 0;
}

static void tell_descent(struct multistart *search, size_t place, const struct outcome *outcome) {
    const struct history *history = &search->core->history;
    struct descent *descent = place < search->descents.count ? search->descents.all[place] : NULL;
    size_t index = outcome->tag & UINT32_MAX;
    bool optional = index >= optional_place;
    if (!descent ||
        (optional ? index - optional_place != descent->basin : index >= descent->batch.issued))
        return;
    if (descent->basin != NO_BASIN && outcome->fresh)
        registry_count_evaluation(&search->registry, descent->basin);
    if (optional) {
        if (outcome->row != NO_ROW)
            batch_add_row(&descent->late, history, outcome->row);
        return;
    }
    descent->batch.rows[index] = outcome->row;
    if (++descent->batch.answered == descent->batch.count - descent->batch.optional) {
        close_batch(descent, history);
        advance(search, place);
    }
}

void multistart_tell(struct multistart *search, const struct outcome *outcome) {
    size_t owner = outcome->tag >> PLACE_BITS;
    if (outcome->tag == NO_TAG) {
        search->starts[0]->take_foreign(search->states[0], &search->context, outcome);
    } else if (owner >= MOST_STARTS) {
        tell_descent(search, owner - MOST_STARTS, outcome);
    } else if (owner < search->n_starts && search->starts[owner]->take_sample) {
        struct outcome own = *outcome;
        own.tag &= UINT32_MAX;
        if (outcome->fresh && !search->starts[owner]->keeps_samples)
            registry_add_landmark(&search->registry, outcome->row);
        search->starts[owner]->take_sample(search->states[owner], &search->context, &own);
    }
}

size_t multistart_optima(const struct multistart *search, struct optimum **list) {
    const struct start *first = search->starts[0];
    struct claim *guesses = NULL;
    size_t n_guesses = first->guess_optima
                           ? first->guess_optima(search->states[0], &search->context, &guesses)
                           : 0;
    size_t count =
        list_optima(&search->registry, search->descents.features.novelty, n_guesses, guesses, list);
    free(guesses);
    return shortlist_optima(search->core, count, *list);
}

const struct registry *multistart_registry(const struct multistart *search) {
    return &search->registry;
}

struct evidence *multistart_evidence(struct multistart *search) {
    return &search->evidence;
}

size_t multistart_basin_count(const struct multistart *search) {
    return search->registry.count;
}

void multistart_basin_at(const struct multistart *search, size_t index, struct cluster_view *view) {
    const struct basin *basin = &search->registry.basins[index];
    size_t dim = search->core->problem.dim;
    view->id = (int32_t)index;
    view->state = basin_cluster_state(basin);
    view->best_row = basin->row;
    view->evaluations = basin->is.evaluations;
    vector_copy(dim, view->mean, history_point(&search->core->history, basin->row));
    if (basin->covariance)
        vector_copy(dim * dim, view->covariance, basin->covariance);
    else
        matrix_set_identity(dim, view->covariance, pow(basin->estimate.spread, 2));
    for (size_t i = 0; basin->is.state == BASIN_ACTIVE && i < search->descents.count; i++) {
        const struct descent *descent = search->descents.all[i];
        if (descent && descent->basin == index && descent->run.solver)
            descent->run.solver->covariance(descent->run.state, view->covariance);
    }
}

void multistart_transfer(struct multistart *search, struct codec *codec) {
    registry_transfer(&search->registry, codec);
    exploration_transfer(&search->context, codec);
    for (size_t i = 0; i < search->n_starts; i++)
        if (search->starts[i]->transfer)
            search->starts[i]->transfer(search->states[i], &search->context, codec);
        else
            codec_bytes(codec, search->states[i], search->starts[i]->size);
    CODEC_VALUE(codec, search->allocation);
    evidence_transfer(&search->evidence, codec);
    if (search->context.ucb)
        ucb_transfer(search->context.ucb, &search->core->history, codec);
    descents_transfer(&search->descents, search->n_starts, codec);
}
