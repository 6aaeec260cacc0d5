#include "master/search/methods/auto.h"

#include "common/base/memory.h"
#include "master/search/basins/listing.h"
#include "master/search/core/noise.h"
#include "master/search/descent/descent.h"
#include "master/search/numerics/linalg.h"
#include "master/search/starts/exploration.h"
#include "master/search/starts/sources.h"

/* A tag is an owner and a place in its batch. The owners are the sources, for their lone samples,
 * the noise check, and then the descents. */
enum { OWNER_NOISE = SOURCE_COUNT, OWNER_DESCENTS, PLACE_BITS = 32 };

/* A descent goes on until another source's bound is this many times its own source's. */
static const double stickiness = 5;

struct auto_search {
    struct search_core *core;
    struct atlas atlas;
    struct sources sources;
    struct allocation allocation;
    struct descent_context descents;
    struct noise_check noise;
};

static void *create(struct search_core *core) {
    struct auto_search *search = NEW(struct auto_search, 1);
    search->core = core;
    atlas_init(&search->atlas, core);
    sources_init(&search->sources, &search->atlas);
    search->descents.atlas = &search->atlas;
    model_tools_init(&search->descents.tools, core);
    noise_check_init(&search->noise, core->problem.dim);
    return search;
}

static void destroy(void *state) {
    struct auto_search *search = state;
    for (size_t i = 0; i < search->descents.count; i++)
        descent_destroy(search->descents.all[i]);
    free(search->descents.all);
    model_tools_free(&search->descents.tools);
    noise_check_free(&search->noise);
    sources_free(&search->sources);
    atlas_free(&search->atlas);
    free(search);
}

static void advance(struct auto_search *search, size_t place) {
    struct descent *descent = search->descents.all[place];
    descent_advance(descent, &search->descents);
    if (descent->phase != PHASE_DONE)
        return;
    search->allocation.found[descent->source] += sources_take_descent(&search->sources, descent);
    descent_destroy(descent);
    search->descents.all[place] = NULL;
}

static size_t free_place(struct descent_context *descents) {
    for (size_t place = 0; place < descents->count; place++)
        if (!descents->all[place])
            return place;
    descents->all =
        memory_reserve(descents->all, &descents->capacity, descents->count + 1, sizeof(void *));
    return descents->count++;
}

static void issue(struct batch *batch, size_t owner, size_t basin, struct candidate *candidate) {
    vector_copy(batch->dim, candidate->point, batch->points + batch->issued * batch->dim);
    candidate->stage = batch->stage;
    candidate->cluster = basin == NO_BASIN ? NO_CLUSTER : (int32_t)basin;
    candidate->tag = (uint64_t)owner << PLACE_BITS | batch->issued++;
}

/* The oldest descent with a point to offer, as one finished optimum is worth more than two half
 * done. One whose source has fallen far behind the best waits. */
static bool issue_from_descent(struct auto_search *search, const double *bounds, double best_bound,
                               struct candidate *candidate) {
    struct descent **all = search->descents.all;
    size_t count = search->descents.count, chosen = count;
    bool last_evaluations = noise_needs_the_rest(&search->atlas);
    for (size_t place = 0; place < count; place++) {
        const struct descent *descent = all[place];
        if (!descent || descent->batch.issued == descent->batch.count)
            continue;
        bool wrapping_up =
            descent->phase >= PHASE_HEADING || descent->batch.issued || last_evaluations;
        if ((wrapping_up || bounds[descent->source] == 0 ||
             stickiness * bounds[descent->source] >= best_bound) &&
            (chosen == count || descent->basin < all[chosen]->basin))
            chosen = place;
    }
    if (chosen == count)
        return false;
    issue(&all[chosen]->batch, OWNER_DESCENTS + chosen, all[chosen]->basin, candidate);
    allocation_charge(&search->allocation, (enum source)all[chosen]->source);
    return true;
}

static enum ask_status ask(void *state, struct candidate *candidate) {
    struct auto_search *search = state;
    noise_check_consider(&search->noise, &search->atlas);
    if (search->noise.batch.issued < search->noise.batch.count) {
        issue(&search->noise.batch, OWNER_NOISE, NO_BASIN, candidate);
        return ASK_POINT;
    }
    double urgency[SOURCE_COUNT], bounds[SOURCE_COUNT];
    sources_urgency(&search->sources, urgency);
    allocation_bounds(&search->allocation, search->core, urgency, bounds);
    for (;;) {
        enum source source = SOURCE_QUICK;
        for (int other = 0; other < SOURCE_COUNT; other++)
            source = bounds[other] > bounds[source] ? (enum source)other : source;
        if (issue_from_descent(search, bounds, bounds[source], candidate))
            return ASK_POINT;
        /* No new descent could finish, so the last evaluations explore. */
        if (noise_needs_the_rest(&search->atlas)) {
            exploration_draw(&search->atlas, UINT64_MAX, 0, candidate);
            return ASK_POINT;
        }
        struct descent_plan plan;
        enum offer offer = sources_offer(&search->sources, source, candidate, &plan);
        if (offer == OFFER_SAMPLE) {
            candidate->tag = (uint64_t)source << PLACE_BITS;
            allocation_charge(&search->allocation, source);
            return ASK_POINT;
        }
        if (offer == OFFER_NONE) {
            bounds[source] = 0;
        } else {
            size_t place = free_place(&search->descents);
            search->descents.all[place] = descent_create(search->core->problem.dim, plan, source);
            advance(search, place);
        }
    }
}

/* Returns whether that completes the batch. */
static bool answer(struct batch *batch, const struct outcome *outcome) {
    size_t place = outcome->tag & UINT32_MAX;
    if (place >= batch->issued)
        return false;
    batch->rows[place] = outcome->row;
    return ++batch->answered == batch->count;
}

static void tell(void *state, const struct outcome *outcome) {
    struct auto_search *search = state;
    size_t owner = outcome->tag >> PLACE_BITS, place = owner - OWNER_DESCENTS;
    search->atlas.seen.failures += outcome->fresh && isnan(outcome->reward);
    if (outcome->tag == NO_TAG) {
        sources_take_foreign(&search->sources, outcome->row);
    } else if (owner < SOURCE_COUNT) {
        if (outcome->fresh)
            sources_take_sample(&search->sources, (enum source)owner, outcome->row);
    } else if (owner == OWNER_NOISE) {
        if (answer(&search->noise.batch, outcome))
            noise_check_advance(&search->noise, &search->atlas);
    } else if (place < search->descents.count && search->descents.all[place]) {
        struct descent *descent = search->descents.all[place];
        if (descent->basin != NO_BASIN)
            search->atlas.basins[descent->basin].is.evaluations += outcome->fresh;
        if (answer(&descent->batch, outcome))
            advance(search, place);
    }
}

static size_t optima(const void *state, struct optimum **list) {
    return listing_optima(&((const struct auto_search *)state)->atlas, list);
}

static size_t cluster_count(const void *state) {
    return ((const struct auto_search *)state)->atlas.count;
}

static void cluster_at(const void *state, size_t index, struct cluster_view *view) {
    const struct auto_search *search = state;
    const struct basin *basin = &search->atlas.basins[index];
    size_t dim = search->core->problem.dim;
    view->id = (int32_t)index;
    view->state = basin_cluster_state(basin);
    view->best_row = basin->row;
    view->evaluations = basin->is.evaluations;
    vector_copy(dim, view->mean, history_point(&search->core->history, basin->row));
    if (basin->covariance)
        vector_copy(dim * dim, view->covariance, basin->covariance);
    else
        matrix_set_identity(dim, view->covariance, basin->is.spread * basin->is.spread);
    for (size_t i = 0; basin->is.state == BASIN_ACTIVE && i < search->descents.count; i++) {
        const struct descent *descent = search->descents.all[i];
        if (descent && descent->basin == index)
            descent_covariance(descent, view->covariance);
    }
}

static void transfer(void *state, struct codec *codec) {
    struct auto_search *search = state;
    const struct history *history = &search->core->history;
    struct descent_context *descents = &search->descents;
    atlas_transfer(&search->atlas, codec);
    sources_transfer(&search->sources, codec);
    CODEC_VALUE(codec, search->allocation);
    noise_check_transfer(&search->noise, &search->atlas, codec);
    codec_length(codec, &descents->count, 1);
    if (codec->loading)
        descents->all = memory_new(descents->capacity = descents->count, sizeof(void *));
    for (size_t i = 0; i < descents->count && !codec->failed; i++) {
        bool present = descents->all[i];
        codec_flag(codec, &present);
        if (!present)
            continue;
        if (codec->loading)
            descents->all[i] = descent_create(history->dim, (struct descent_plan){0}, 0);
        codec_index(codec, &descents->all[i]->source, SOURCE_COUNT);
        descent_transfer(descents->all[i], &search->atlas, codec);
    }
}

const struct method auto_method = {.layout = 8,
                                   .create = create,
                                   .destroy = destroy,
                                   .ask = ask,
                                   .tell = tell,
                                   .optima = optima,
                                   .cluster_count = cluster_count,
                                   .cluster_at = cluster_at,
                                   .transfer = transfer};
