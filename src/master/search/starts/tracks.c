/* The kind of start behind tracks.h. It offers its tracks' points as lone samples. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/follow/track.h"

/* A tag is a track and a place in its batch. */
enum { PLACE_BITS = 12 };

struct tracks {
    struct start_context *context;
    struct track *all;
    size_t count, capacity;
    uint64_t other_descents;
};

static void init(void *state, const struct start_context *context) {
    ((struct tracks *)state)->context = (struct start_context *)context;
}

static void release(void *state) {
    struct tracks *tracks = state;
    for (size_t i = 0; i < tracks->count; i++)
        track_free(&tracks->all[i]);
    free(tracks->all);
}

static struct track *add_track(struct tracks *tracks) {
    RESERVE(tracks->all, tracks->capacity, tracks->count + 1);
    track_init(&tracks->all[tracks->count], tracks->context->registry);
    /* Its first descent would start from the middle of the box, like every other context's. */
    tracks->context->seeds.now.descents += !tracks->context->seeds.now.descents;
    return &tracks->all[tracks->count++];
}

static struct track *next_ready(const struct tracks *tracks) {
    for (struct track *track = tracks->all; track < tracks->all + tracks->count; track++)
        if (track->step == STEP_DESCENT_DUE ||
            (track->step < STEP_DESCENT_DUE && track->batch.issued < track->batch.count))
            return track;
    return NULL;
}

static double prior(const void *state, const struct start_context *context) {
    (void)context;
    return next_ready(state) ? INFINITY : 0;
}

static enum offer_kind offer(void *state, struct start_context *context, struct offer *offer) {
    (void)context;
    struct tracks *tracks = state;
    struct track *track;
    while ((track = next_ready(tracks)) && track->step == STEP_DESCENT_DUE)
        if (track_offer_descent(track, offer))
            return OFFER_DESCENT;
    if (!track)
        return OFFER_NONE;
    struct batch *batch = &track->batch;
    vector_copy(batch->dim, offer->sample->point, batch->points + batch->issued * batch->dim);
    offer->sample->stage = STAGE_FOLLOW;
    offer->sample->tag = (uint64_t)(track - tracks->all) << PLACE_BITS | batch->issued++;
    return OFFER_SAMPLE;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    (void)context;
    struct tracks *tracks = state;
    size_t index = outcome->tag >> PLACE_BITS, place = outcome->tag & ((1U << PLACE_BITS) - 1);
    struct track *track = index < tracks->count ? &tracks->all[index] : NULL;
    if (!track || place >= track->batch.issued || track->step > STEP_CORRECT)
        return;
    track->batch.rows[place] = outcome->row;
    if (++track->batch.answered == track->batch.count)
        track_advance(track);
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    (void)context;
    struct tracks *tracks = state;
    tracks->other_descents += !own;
    for (size_t i = 0; own && i < tracks->count; i++)
        track_take_descent(&tracks->all[i], descent);
}

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct tracks *tracks = state;
    size_t count = tracks->count;
    CODEC_VALUE(codec, tracks->other_descents);
    codec_flag(codec, &context->core->vouched);
    CODEC_VALUE(codec, context->core->problem.budget); /* the map sets it at each ask */
    codec_length(codec, &count, sizeof tracks->all->now);
    for (size_t i = 0; i < count && !codec->failed; i++)
        track_transfer(codec->loading ? add_track(tracks) : &tracks->all[i], codec);
}

const struct start track_start = {.size = sizeof(struct tracks),
                                  .serves_map = true,
                                  .finishes = true,
                                  .init = init,
                                  .prior = prior,
                                  .offer = offer,
                                  .take_sample = take_sample,
                                  .take_descent = take_descent,
                                  .transfer = transfer,
                                  .release = release};

void tracks_allow_exploring(struct tracks *tracks, bool allowed) {
    tracks->context->core->held_back = !allowed;
}

void tracks_vouch(struct tracks *tracks, bool enough) {
    tracks->context->core->vouched = enough;
}

size_t tracks_follow(struct tracks *tracks, const struct track_lead *lead) {
    struct track *track = add_track(tracks); /* which may move a neighbour of this same search */
    track_follow(track, &lead->neighbours->all[lead->neighbour], lead);
    return tracks->count - 1;
}

size_t tracks_adopt(struct tracks *tracks, const struct optimum *optimum, bool impatient,
                    bool measures) {
    const struct basin *basins = tracks->context->registry->basins;
    if (optimum->cluster == NO_CLUSTER ||
        (basins[optimum->cluster].is.state == BASIN_ACTIVE && !impatient))
        return NO_TRACK;
    track_adopt(add_track(tracks), optimum, measures);
    return tracks->count - 1;
}

size_t tracks_restore(struct tracks *tracks, const struct optimum *optimum) {
    track_restore(add_track(tracks), optimum);
    return tracks->count - 1;
}

void tracks_polish(struct tracks *tracks, size_t index) {
    track_polish(&tracks->all[index]);
}

size_t tracks_take_ended(struct tracks *tracks) {
    for (size_t i = 0; i < tracks->count; i++)
        if (tracks->all[i].step == STEP_REST && !tracks->all[i].now.reported) {
            tracks->all[i].now.reported = true;
            return i;
        }
    return NO_TRACK;
}

size_t tracks_count(const struct tracks *tracks) {
    return tracks->count;
}

struct track_view tracks_view(const struct tracks *tracks, size_t index) {
    return track_view(&tracks->all[index]);
}

size_t tracks_other_descents(const struct tracks *tracks) {
    return tracks->other_descents;
}

bool tracks_is_exact_fit(const struct tracks *tracks, const struct optimum *optimum) {
    const struct search_core *core = tracks->context->core;
    return start_is_fit(core) && core_is_underdetermined(core) &&
           !domain_is_finite(&core->problem) && -optimum->reward <= optimum->tolerance;
}

bool tracks_are_busy(const struct tracks *tracks) {
    for (size_t i = 0; i < tracks->count; i++)
        if (tracks->all[i].step != STEP_REST)
            return true;
    return false;
}

struct track_scale tracks_scale(const struct tracks *tracks) {
    struct reward_scale scale = core_reward_scale(tracks->context->core);
    return (struct track_scale){scale.span, scale.best - scale.wanted};
}

size_t tracks_find_row(const struct tracks *tracks, const double *point) {
    const struct search_core *core = tracks->context->core;
    double *unit = NEW(double, core->problem.dim);
    domain_to_unit(&core->problem, point, unit);
    size_t row = history_find(&core->history, unit);
    free(unit);
    return row;
}
