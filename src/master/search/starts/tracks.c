/* The kind of start behind tracks.h. A track's points are lone samples, which a corrector chooses.
 * Where that fails or does not suit, an ordinary descent takes over with the neighbour's shape. */
#include "master/search/tracks.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/follow/corrector.h"
#include "master/search/starts/start.h"

enum { PLACE_BITS = 12, MOST_GUESSES = 4, MOST_DESCENTS = 3 };
/* After a guess that fails, the next lies this share of the radius further off. */
static const double guess_scatter = 0.5;
/* The corrector is passed over after this many failures in a row along a branch. Each time counts
 * as the second number of a success, so that it is tried again. */
static const double most_failures = 3, forgiveness = 0.25;
/* What a polish or an adopted optimum starts with, and a first guess at a basin's spread. */
static const double small_radius = 0.02, small_spread = 1e-3, least_reach = 1e-4;
/* The heir of a merged basin lies within this distance for each parameter. */
static const double heir_distance = 0.1;

enum step { STEP_GUESS, STEP_CORRECT, STEP_DESCENT_DUE, STEP_DESCEND, STEP_REST, STEP_COUNT };

struct track {
    struct corrector corrector;
    struct batch batch;
    struct noise noise;    /* the neighbour's */
    double *guess, *shape; /* the second is the neighbour's covariance */
    size_t step, basin, first_row;
    struct {
        double radius, leash, reach, failures;
        int32_t guesses, descents, polished, reported;
    } now;
};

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
    for (struct track *track = tracks->all; track < tracks->all + tracks->count; track++) {
        corrector_free(&track->corrector);
        batch_free(&track->batch);
        noise_free(&track->noise);
        free(track->guess);
    }
    free(tracks->all);
}

static struct track *add_track(struct tracks *tracks) {
    const struct search_core *core = tracks->context->core;
    size_t dim = core->problem.dim;
    RESERVE(tracks->all, tracks->capacity, tracks->count + 1);
    struct track *track = &tracks->all[tracks->count++];
    *track =
        (struct track){.batch.dim = dim,
                       .guess = NEW(double, (dim + 1) * dim),
                       .step = STEP_REST,
                       .basin = NO_BASIN,
                       .first_row = NO_ROW,
                       .now = {.radius = small_radius, .leash = INFINITY, .reach = least_reach}};
    track->shape = track->guess + dim;
    matrix_set_identity(dim, track->shape, small_spread * small_spread);
    corrector_init(&track->corrector, core);
    /* Its first descent would start from the middle of the box, like every other context's. */
    tracks->context->seeds.now.descents += !tracks->context->seeds.now.descents;
    return track;
}

/* The track's basin, or the one that it has been merged into, or NULL. */
static const struct basin *basin_of(const struct tracks *tracks, const struct track *track) {
    const struct registry *registry = tracks->context->registry;
    const struct basin *own = track->basin == NO_BASIN ? NULL : &registry->basins[track->basin];
    if (!own || basin_stands(own))
        return own;
    const struct basin *heir = NULL;
    double least = heir_distance * sqrt((double)registry->core->problem.dim);
    for (const struct basin *basin = registry->basins; basin < registry->basins + registry->count;
         basin++) {
        double distance = core_distance(registry->core, own->row, basin->row);
        distance += basin->is.state == BASIN_ACTIVE ? small_radius : 0; /* it only passes by */
        if (basin_stands(basin) && distance < least) {
            least = distance;
            heir = basin;
        }
    }
    return heir;
}

static size_t basin_within(const struct tracks *tracks, const double *point, double reach) {
    struct row_match match;
    return registry_nearest(tracks->context->registry, row_query_near(point), 1, &match) &&
                   match.distance2 < reach * reach
               ? match.label
               : NO_BASIN;
}

/* Rests a new track if the point is at an optimum that the search knows already. */
static bool meets_known(const struct tracks *tracks, struct track *track, const double *point) {
    const struct basin *basins = tracks->context->registry->basins;
    size_t known =
        track->basin == NO_BASIN ? basin_within(tracks, point, track->now.reach) : NO_BASIN;
    if (known == NO_BASIN ||
        !(basins[known].is.state == BASIN_CONVERGED || basins[known].estimate.arrived))
        return false;
    track->basin = known;
    track->step = STEP_REST;
    batch_begin(&track->batch, STAGE_FOLLOW);
    return true;
}

/* Makes the corrector's centre a basin, unless that is a better one's. */
static void settle(struct tracks *tracks, struct track *track, enum basin_state state,
                   bool arrived) {
    struct registry *registry = tracks->context->registry;
    const struct history *history = &registry->core->history;
    const struct basin *old = basin_of(tracks, track);
    size_t row = track->corrector.centre, dim = history->dim;
    bool reopens = old && old->is.state != BASIN_ACTIVE;
    if (old && (history_better(history, old->row, row)
                    ? old->is.reward - history->rewards[row] > track->corrector.now.tolerance ||
                          old->is.state == BASIN_CONVERGED
                    : old->row == row && old->is.state == BASIN_CONVERGED))
        return;
    if (reopens && old->is.state == BASIN_CONVERGED && arrived)
        state = BASIN_CONVERGED;
    track->basin = registry_open(registry, reopens ? (size_t)(old - registry->basins) : NO_BASIN,
                                 row, small_spread);
    registry_update(registry, track->basin, row,
                    (struct basin_estimate){.spread = small_spread,
                                            .remaining = arrived ? 0 : INFINITY,
                                            .tolerance = track->corrector.now.tolerance,
                                            .arrived = arrived});
    registry_set_covariance(registry, track->basin,
                            memory_clone(track->shape, dim * dim, sizeof(double)));
    registry_set_noise(registry, track->basin, &track->noise, NULL);
    size_t twin =
        arrived ? basin_within(tracks, history_point(history, row), track->now.reach) : NO_BASIN;
    if (twin != NO_BASIN)
        state = registry_merge(registry, track->basin, state, twin);
    registry_settle(registry, track->basin, state);
}

static void hand_over(struct tracks *tracks, struct track *track) {
    settle(tracks, track, BASIN_PAUSED, false);
    const struct basin *basin = basin_of(tracks, track);
    batch_begin(&track->batch, STAGE_FOLLOW);
    track->step = basin && basin->is.state != BASIN_CONVERGED ? STEP_DESCENT_DUE : STEP_REST;
}

static void correct(struct tracks *tracks, struct track *track) {
    const struct history *history = &tracks->context->core->history;
    enum correction result = corrector_advance(&track->corrector, &track->batch);
    track->step = STEP_CORRECT;
    const double *centre = history_point(history, track->corrector.centre);
    if (meets_known(tracks, track, centre))
        return;
    if (track->basin == NO_BASIN &&
        vector_distance2(history->dim, centre, track->guess) > pow(track->now.leash, 2)) {
        batch_begin(&track->batch, STAGE_FOLLOW);
        track->step = STEP_DESCENT_DUE;
    } else if (result == CORRECTION_FAILED && track->corrector.now.effort > 0 &&
               core_is_underdetermined(tracks->context->core)) {
        settle(tracks, track, BASIN_PAUSED, false);
        track->step = STEP_REST;
    } else if (result == CORRECTION_FAILED) {
        track->now.failures++;
        hand_over(tracks, track);
    } else if (result != CORRECTION_GOES_ON) {
        track->now.failures = 0;
        track->step = STEP_REST;
        settle(tracks, track, result == CORRECTION_CONVERGED ? BASIN_CONVERGED : BASIN_PAUSED,
               true);
    }
}

static bool suits_corrector(const struct tracks *tracks, const struct track *track) {
    return quadratic_suits(tracks->context->core) && !track->noise.random &&
           track->noise.reward == 0 && track->now.failures < most_failures;
}

static void start_at(struct tracks *tracks, struct track *track, size_t row) {
    corrector_start(&track->corrector, row, track->now.radius);
    batch_begin(&track->batch, STAGE_FOLLOW);
    if (suits_corrector(tracks, track)) {
        correct(tracks, track);
    } else {
        track->now.failures = fmax(track->now.failures - forgiveness, 0);
        hand_over(tracks, track);
    }
}

static void plan_guess(struct tracks *tracks, struct track *track) {
    struct search_core *core = tracks->context->core;
    size_t dim = core->problem.dim;
    batch_begin(&track->batch, STAGE_FOLLOW);
    track->step = track->now.guesses < MOST_GUESSES ? STEP_GUESS : STEP_REST;
    if (track->step == STEP_REST)
        return;
    double *point = batch_add(&track->batch);
    double spread = guess_scatter * track->now.guesses++ * track->now.radius / sqrt((double)dim);
    for (size_t i = 0; i < dim; i++)
        point[i] = track->guess[i] + spread * (2 * rng_uniform(&core->rng) - 1);
    domain_repair(&core->problem, point);
}

static void take_basin(const struct tracks *tracks, struct track *track,
                       const struct basin *basin) {
    size_t dim = tracks->context->core->problem.dim;
    noise_copy(&track->noise, &basin->noise, &tracks->context->core->history);
    if (basin->covariance)
        vector_copy(dim * dim, track->shape, basin->covariance);
}

size_t tracks_follow(struct tracks *tracks, const struct track_lead *lead) {
    const struct history *history = &tracks->context->core->history;
    struct track *track = add_track(tracks); /* which may move a neighbour of this same search */
    const struct track *neighbour = &lead->neighbours->all[lead->neighbour];
    const struct basin *basin = basin_of(lead->neighbours, neighbour);
    vector_copy(history->dim, track->guess, lead->guess);
    corrector_inherit(&track->corrector, &neighbour->corrector);
    if (basin && lead->neighbours->context->core->history.n_constraints == history->n_constraints)
        take_basin(tracks, track, basin);
    track->now.radius = lead->radius;
    track->now.leash = lead->leash;
    track->corrector.now.effort = lead->effort;
    track->now.reach = fmax(lead->reach, least_reach);
    track->now.failures = neighbour->now.failures;
    if (!meets_known(tracks, track, track->guess))
        plan_guess(tracks, track);
    return tracks->count - 1;
}

static struct track *add_track_at(struct tracks *tracks, size_t row) {
    const struct history *history = &tracks->context->core->history;
    struct track *track = add_track(tracks);
    vector_copy(history->dim, track->guess, history_point(history, row));
    corrector_start(&track->corrector, row, small_radius);
    return track;
}

/* For a track whose basin a descent has found. */
static void take_over(struct tracks *tracks, struct track *track, const struct basin *basin,
                      bool measures) {
    corrector_free(&track->corrector);
    corrector_init(&track->corrector, tracks->context->core);
    corrector_start(&track->corrector, basin->row, small_radius);
    track->corrector.now.tolerance = basin->estimate.tolerance;
    track->now.failures = basin->estimate.on_rim || basin->estimate.population ? most_failures : 0;
    take_basin(tracks, track, basin);
    if (measures && basin->is.state == BASIN_CONVERGED && suits_corrector(tracks, track))
        correct(tracks, track);
}

size_t tracks_adopt(struct tracks *tracks, const struct optimum *optimum, bool impatient,
                    bool measures) {
    const struct basin *basin = optimum->cluster == NO_CLUSTER
                                    ? NULL
                                    : &tracks->context->registry->basins[optimum->cluster];
    if (!basin || (basin->is.state == BASIN_ACTIVE && !impatient))
        return NO_TRACK;
    struct track *track = add_track_at(tracks, optimum->row);
    track->basin = (size_t)optimum->cluster;
    take_over(tracks, track, basin, measures);
    return tracks->count - 1;
}

size_t tracks_restore(struct tracks *tracks, const struct optimum *optimum) {
    struct track *track = add_track_at(tracks, optimum->row);
    track->corrector.now.tolerance = optimum->tolerance;
    track->corrector.now.effort = optimum->flat;
    track->noise.random = optimum->standard_error > 0;
    track->noise.reward = optimum_noise(optimum);
    settle(tracks, track, optimum->converged ? BASIN_CONVERGED : BASIN_PAUSED, true);
    if (track->noise.random)
        registry_set_noise(tracks->context->registry, track->basin, &track->noise,
                           &(struct repeats){optimum->row, optimum->row, optimum->repeats,
                                             optimum->reward, optimum->standard_error, INFINITY,
                                             false});
    return tracks->count - 1;
}

void tracks_polish(struct tracks *tracks, size_t index) {
    struct track *track = &tracks->all[index];
    const struct basin *basin = basin_of(tracks, track);
    track->now.polished = track->corrector.now.polishing = true;
    track->now.reported = false;
    track->now.radius = small_radius;
    track->corrector.now.evaluations = 0;
    if (!basin || basin->is.state == BASIN_CONVERGED || basin->is.state == BASIN_ACTIVE)
        return;
    if (!basin->estimate.arrived &&
        !(track->corrector.now.effort > 0 && suits_corrector(tracks, track)))
        track->step = STEP_DESCENT_DUE;
    else if (basin->row == track->corrector.centre && track->corrector.now.known)
        correct(tracks, track);
    else
        start_at(tracks, track, basin->row);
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

/* A track that has strayed has no basin yet, and first tests whether it is heading for a known one.
 * A model that has found the basin rough is followed by a policy. */
static bool offer_descent_of(struct tracks *tracks, struct track *track, struct offer *offer) {
    const struct search_core *core = tracks->context->core;
    const struct basin *basin = basin_of(tracks, track);
    if (track->basin == NO_BASIN) {
        offer_descent(offer, core, track->corrector.centre, start_radius(core, track->now.radius));
        offer->plan.patience = INFINITY;
        track->step = STEP_DESCEND;
        return ++track->now.descents;
    }
    track->step = basin && basin->is.state != BASIN_ACTIVE ? STEP_DESCEND : STEP_REST;
    if (track->step == STEP_REST)
        return false;
    track->basin = (size_t)(basin - tracks->context->registry->basins);
    track->now.descents++;
    offer_descent(offer, core, basin->row, start_radius(core, track->now.radius));
    if (basin->is.state == BASIN_ROUGH || basin->estimate.population)
        offer->solver = &cma_solver;
    offer->plan.basin = offer->plan.like = track->basin;
    offer->plan.eagerness = 0;
    offer->plan.patience = INFINITY;
    return true;
}

static enum offer_kind offer(void *state, struct start_context *context, struct offer *offer) {
    (void)context;
    struct tracks *tracks = state;
    struct track *track = next_ready(tracks);
    while (track && track->step == STEP_DESCENT_DUE) {
        if (offer_descent_of(tracks, track, offer))
            return OFFER_DESCENT;
        track = next_ready(tracks);
    }
    if (!track)
        return OFFER_NONE;
    struct batch *batch = &track->batch;
    vector_copy(batch->dim, offer->sample->point, batch->points + batch->issued * batch->dim);
    offer->sample->stage = STAGE_FOLLOW;
    offer->sample->tag = (uint64_t)(track - tracks->all) << PLACE_BITS | batch->issued++;
    return OFFER_SAMPLE;
}

static void take_sample(void *state, struct start_context *context, const struct outcome *outcome) {
    struct tracks *tracks = state;
    size_t index = outcome->tag >> PLACE_BITS, place = outcome->tag & ((1U << PLACE_BITS) - 1);
    struct track *track = index < tracks->count ? &tracks->all[index] : NULL;
    if (!track || place >= track->batch.issued || track->step > STEP_CORRECT)
        return;
    track->batch.rows[place] = outcome->row;
    if (++track->batch.answered < track->batch.count)
        return;
    if (track->step == STEP_CORRECT)
        correct(tracks, track);
    else if (row_succeeded(&context->core->history, outcome->row))
        start_at(tracks, track, track->first_row = outcome->row);
    else
        plan_guess(tracks, track);
}

/* A track that has strayed to an optimum of its own needs a model of that. */
static void end_descent(struct tracks *tracks, struct track *track, const struct descent *descent) {
    bool strayed = track->basin == NO_BASIN, merged = descent->ending == BASIN_MERGED;
    bool stuck = descent->ending == BASIN_ROUGH || descent->ending == BASIN_PAUSED;
    track->basin = merged && descent->valley.basin < tracks->context->registry->count
                       ? descent->valley.basin
                       : descent->basin;
    track->step = stuck && track->now.polished && track->now.descents < MOST_DESCENTS
                      ? STEP_DESCENT_DUE
                      : STEP_REST;
    if (strayed && descent->ending == BASIN_CONVERGED)
        take_over(tracks, track, descent_basin(descent, tracks->context->registry), true);
}

static void take_descent(void *state, struct start_context *context, const struct descent *descent,
                         bool own) {
    (void)context;
    struct tracks *tracks = state;
    tracks->other_descents += !own;
    for (struct track *track = tracks->all; own && track < tracks->all + tracks->count; track++)
        if (track->step == STEP_DESCEND && track->basin == descent->plan.basin &&
            (track->basin != NO_BASIN || descent->plan.start == track->corrector.centre))
            end_descent(tracks, track, descent);
}

static void transfer_track(struct track *track, const struct registry *registry,
                           struct codec *codec) {
    const struct history *history = &registry->core->history;
    corrector_transfer(&track->corrector, codec);
    batch_transfer(&track->batch, history, codec);
    noise_transfer(&track->noise, history, codec);
    codec_doubles(codec, track->guess, (history->dim + 1) * history->dim);
    codec_index(codec, &track->step, STEP_COUNT);
    codec_optional_index(codec, &track->basin, registry->count);
    codec_optional_index(codec, &track->first_row, history->count);
    CODEC_VALUE(codec, track->now);
    codec_require(codec, track->step == STEP_GUESS || track->step == STEP_REST ||
                             track->corrector.centre != NO_ROW);
}

static void transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct tracks *tracks = state;
    size_t count = tracks->count;
    CODEC_VALUE(codec, tracks->other_descents);
    codec_flag(codec, &context->core->vouched);
    CODEC_VALUE(codec, context->core->problem.budget); /* the map sets it at each ask */
    codec_length(codec, &count, sizeof tracks->all->now);
    for (size_t i = 0; i < count && !codec->failed; i++)
        transfer_track(codec->loading ? add_track(tracks) : &tracks->all[i], context->registry,
                       codec);
}

const struct start track_start = {.size = sizeof(struct tracks),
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

/* A descent that has arrived may still be testing its neighbours. */
static bool has_converged(const struct basin *basin) {
    return basin->is.state == BASIN_CONVERGED ||
           (basin->is.state == BASIN_ACTIVE && basin->estimate.arrived);
}

struct track_view tracks_view(const struct tracks *tracks, size_t index) {
    const struct registry *registry = tracks->context->registry;
    const struct history *history = &registry->core->history;
    const struct track *track = &tracks->all[index];
    const struct basin *basin = basin_of(tracks, track);
    struct track_view view = {track->step == STEP_REST ? TRACK_LOST : TRACK_BUSY,
                              {.row = NO_ROW, .cluster = NO_CLUSTER},
                              .estimate = track->guess};
    view.first_row = track->first_row;
    view.has_model = track->corrector.now.known;
    if (!basin || history->violations[basin->row] > 0 || basin->is.doubtful)
        return view;
    view.optimum =
        registry_optimum(registry, (size_t)(basin - registry->basins), has_converged(basin));
    view.point = history_point(history, basin->row);
    view.sound = view.optimum.converged || basin->estimate.arrived;
    view.estimate = basin->row == track->corrector.centre && basin->estimate.arrived &&
                            !track->now.descents && track->step == STEP_REST && !track->now.failures
                        ? track->corrector.estimate
                        : view.point;
    view.surprise = sqrt(vector_distance2(history->dim, view.estimate, track->guess));
    if (track->step == STEP_REST)
        view.state = view.optimum.converged || track->now.polished ? TRACK_DONE : TRACK_CLOSE;
    return view;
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
