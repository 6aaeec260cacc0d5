#include "master/search/follow/track.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"

enum { MOST_GUESSES = 4, MOST_DESCENTS = 3 };
/* After a guess that fails, the next lies this share of the radius further off. */
static const double guess_scatter = 0.5;
/* The corrector is passed over after this many failures in a row along a branch. Each time counts
 * as the second number of a success, so that it is tried again. */
static const double most_failures = 3, forgiveness = 0.25;
/* What a polish or an adopted optimum starts with, and a first guess at a basin's spread. */
static const double small_radius = 0.02, small_spread = 1e-3, least_reach = 1e-4;
/* The heir of a merged basin lies within this distance for each parameter. */
static const double heir_distance = 0.1;

void track_init(struct track *track, struct registry *registry) {
    size_t dim = registry->core->problem.dim;
    *track =
        (struct track){.core = registry->core,
                       .registry = registry,
                       .batch.dim = dim,
                       .guess = NEW(double, (dim + 1) * dim),
                       .step = STEP_REST,
                       .basin = NO_BASIN,
                       .first_row = NO_ROW,
                       .now = {.radius = small_radius, .leash = INFINITY, .reach = least_reach}};
    track->shape = track->guess + dim;
    matrix_set_identity(dim, track->shape, small_spread * small_spread);
    corrector_init(&track->corrector, track->core);
}

void track_free(struct track *track) {
    corrector_free(&track->corrector);
    batch_free(&track->batch);
    noise_free(&track->noise);
    free(track->guess);
}

/* Drops the points that it has planned. */
static void go_to(struct track *track, enum step step) {
    track->step = step;
    batch_begin(&track->batch, STAGE_FOLLOW);
}

/* Its basin, or the one that this has been merged into, or NULL. */
static const struct basin *basin_of(const struct track *track) {
    const struct basin *basins = track->registry->basins;
    const struct basin *own = track->basin == NO_BASIN ? NULL : &basins[track->basin];
    if (!own || basin_stands(own))
        return own;
    const struct basin *heir = NULL;
    double least = heir_distance * sqrt((double)track->batch.dim);
    for (const struct basin *basin = basins; basin < basins + track->registry->count; basin++) {
        double distance = core_distance(track->core, own->row, basin->row);
        distance += basin->is.state == BASIN_ACTIVE ? small_radius : 0; /* it only passes by */
        if (basin_stands(basin) && distance < least) {
            least = distance;
            heir = basin;
        }
    }
    return heir;
}

static size_t index_of(const struct track *track, const struct basin *basin) {
    return (size_t)(basin - track->registry->basins);
}

static size_t basin_in_reach(const struct track *track, const double *point) {
    struct row_match match;
    bool found = registry_nearest(track->registry, row_query_near(point), 1, &match);
    return found && match.distance2 < pow(track->now.reach, 2) ? match.label : NO_BASIN;
}

/* Rests a new track if the point is at an optimum that the search knows already. */
static bool meets_known(struct track *track, const double *point) {
    const struct basin *basins = track->registry->basins;
    size_t known = track->basin == NO_BASIN ? basin_in_reach(track, point) : NO_BASIN;
    if (known == NO_BASIN ||
        !(basins[known].is.state == BASIN_CONVERGED || basins[known].estimate.arrived))
        return false;
    track->basin = known;
    go_to(track, STEP_REST);
    return true;
}

static bool centre_adds_nothing(const struct track *track, const struct basin *old) {
    const struct history *history = &track->core->history;
    size_t row = track->corrector.centre;
    if (!history_better(history, old->row, row))
        return old->row == row && old->is.state == BASIN_CONVERGED;
    return old->is.state == BASIN_CONVERGED ||
           old->is.reward - history->rewards[row] > track->corrector.now.tolerance;
}

/* Makes the corrector's centre a basin. */
static void settle(struct track *track, enum basin_state state, bool arrived) {
    struct registry *registry = track->registry;
    const struct basin *old = basin_of(track);
    size_t row = track->corrector.centre, dim = track->batch.dim;
    if (old && centre_adds_nothing(track, old))
        return;
    if (old && old->is.state == BASIN_CONVERGED && arrived)
        state = BASIN_CONVERGED;
    size_t reopened = old && old->is.state != BASIN_ACTIVE ? index_of(track, old) : NO_BASIN;
    track->basin = registry_open(registry, reopened, row, small_spread);
    registry_update(registry, track->basin, row,
                    (struct basin_estimate){.spread = small_spread,
                                            .remaining = arrived ? 0 : INFINITY,
                                            .tolerance = track->corrector.now.tolerance,
                                            .arrived = arrived});
    registry_set_covariance(registry, track->basin,
                            memory_clone(track->shape, dim * dim, sizeof(double)));
    registry_set_noise(registry, track->basin, &track->noise, NULL);
    size_t twin = basin_in_reach(track, history_point(&track->core->history, row));
    if (arrived && twin != NO_BASIN)
        state = registry_merge(registry, track->basin, state, twin);
    registry_settle(registry, track->basin, state);
}

static void hand_over(struct track *track) {
    settle(track, BASIN_PAUSED, false);
    const struct basin *basin = basin_of(track);
    go_to(track, basin && basin->is.state != BASIN_CONVERGED ? STEP_DESCENT_DUE : STEP_REST);
}

static void correct(struct track *track) {
    enum correction result = corrector_advance(&track->corrector, &track->batch);
    const double *centre = history_point(&track->core->history, track->corrector.centre);
    track->step = STEP_CORRECT;
    if (meets_known(track, centre))
        return;
    if (track->basin == NO_BASIN &&
        vector_distance2(track->batch.dim, centre, track->guess) > pow(track->now.leash, 2)) {
        go_to(track, STEP_DESCENT_DUE);
    } else if (result == CORRECTION_FAILED && track->corrector.now.effort > 0 &&
               core_is_underdetermined(track->core)) {
        settle(track, BASIN_PAUSED, false);
        track->step = STEP_REST;
    } else if (result == CORRECTION_FAILED) {
        track->now.failures++;
        hand_over(track);
    } else if (result != CORRECTION_GOES_ON) {
        track->now.failures = 0;
        track->step = STEP_REST;
        settle(track, result == CORRECTION_CONVERGED ? BASIN_CONVERGED : BASIN_PAUSED, true);
    }
}

static bool suits_corrector(const struct track *track) {
    return quadratic_suits(track->core) && !track->noise.random && track->noise.reward == 0 &&
           track->now.failures < most_failures;
}

static void start_at(struct track *track, size_t row) {
    corrector_start(&track->corrector, row, track->now.radius);
    go_to(track, STEP_CORRECT);
    if (suits_corrector(track)) {
        correct(track);
    } else {
        track->now.failures = fmax(track->now.failures - forgiveness, 0);
        hand_over(track);
    }
}

static void plan_guess(struct track *track) {
    size_t dim = track->batch.dim;
    go_to(track, track->now.guesses < MOST_GUESSES ? STEP_GUESS : STEP_REST);
    if (track->step == STEP_REST)
        return;
    double *point = batch_add(&track->batch);
    double spread = guess_scatter * track->now.guesses++ * track->now.radius / sqrt((double)dim);
    for (size_t i = 0; i < dim; i++)
        point[i] = track->guess[i] + spread * (2 * rng_uniform(&track->core->rng) - 1);
    domain_repair(&track->core->problem, point);
}

void track_advance(struct track *track) {
    if (track->step == STEP_CORRECT)
        correct(track);
    else if (row_succeeded(&track->core->history, track->batch.rows[0]))
        start_at(track, track->first_row = track->batch.rows[0]);
    else
        plan_guess(track);
}

static void take_shape_and_noise(struct track *track, const struct basin *basin) {
    noise_copy(&track->noise, &basin->noise, &track->core->history);
    if (basin->covariance)
        vector_copy(track->batch.dim * track->batch.dim, track->shape, basin->covariance);
}

void track_follow(struct track *track, const struct track *neighbour,
                  const struct track_lead *lead) {
    const struct basin *basin = basin_of(neighbour);
    vector_copy(track->batch.dim, track->guess, lead->guess);
    corrector_inherit(&track->corrector, &neighbour->corrector);
    if (basin && neighbour->core->history.n_constraints == track->core->history.n_constraints)
        take_shape_and_noise(track, basin);
    track->now.radius = lead->radius;
    track->now.leash = lead->leash;
    track->corrector.now.effort = lead->effort;
    track->now.reach = fmax(lead->reach, least_reach);
    track->now.failures = neighbour->now.failures;
    if (!meets_known(track, track->guess))
        plan_guess(track);
}

/* For a basin that a descent has found. */
static void take_over(struct track *track, size_t index, bool measures) {
    const struct basin *basin = &track->registry->basins[index];
    track->basin = index;
    corrector_free(&track->corrector);
    corrector_init(&track->corrector, track->core);
    corrector_start(&track->corrector, basin->row, small_radius);
    track->corrector.now.tolerance = basin->estimate.tolerance;
    track->now.failures = basin->estimate.on_rim || basin->estimate.population ? most_failures : 0;
    take_shape_and_noise(track, basin);
    if (measures && basin->is.state == BASIN_CONVERGED && suits_corrector(track))
        correct(track);
}

void track_adopt(struct track *track, const struct optimum *optimum, bool measures) {
    vector_copy(track->batch.dim, track->guess, history_point(&track->core->history, optimum->row));
    take_over(track, (size_t)optimum->cluster, measures);
}

void track_restore(struct track *track, const struct optimum *optimum) {
    struct repeats repeats = {optimum->row,
                              optimum->row,
                              optimum->repeats,
                              optimum->reward,
                              optimum->standard_error,
                              .clearance = INFINITY};
    vector_copy(track->batch.dim, track->guess, history_point(&track->core->history, optimum->row));
    corrector_start(&track->corrector, optimum->row, small_radius);
    track->corrector.now.tolerance = optimum->tolerance;
    track->corrector.now.effort = optimum->flat;
    track->noise.random = optimum->standard_error > 0;
    track->noise.reward = optimum_noise(optimum);
    settle(track, optimum->converged ? BASIN_CONVERGED : BASIN_PAUSED, true);
    if (track->noise.random)
        registry_set_noise(track->registry, track->basin, &track->noise, &repeats);
}

void track_polish(struct track *track) {
    const struct basin *basin = basin_of(track);
    track->now.polished = track->corrector.now.polishing = true;
    track->now.reported = false;
    track->now.radius = small_radius;
    track->corrector.now.evaluations = 0;
    if (!basin || basin->is.state == BASIN_CONVERGED || basin->is.state == BASIN_ACTIVE)
        return;
    if (!basin->estimate.arrived && !(track->corrector.now.effort > 0 && suits_corrector(track)))
        track->step = STEP_DESCENT_DUE;
    else if (basin->row == track->corrector.centre && track->corrector.now.known)
        correct(track);
    else
        start_at(track, basin->row);
}

/* A track that has strayed has no basin yet, and first tests whether it is heading for a known one.
 * A model that has found the basin rough is followed by a policy. */
bool track_offer_descent(struct track *track, struct offer *offer) {
    const struct basin *basin = basin_of(track);
    bool strayed = track->basin == NO_BASIN;
    track->step = strayed || (basin && basin->is.state != BASIN_ACTIVE) ? STEP_DESCEND : STEP_REST;
    if (track->step == STEP_REST)
        return false;
    track->now.descents++;
    offer_descent(offer, track->core, basin ? basin->row : track->corrector.centre,
                  start_radius(track->core, track->now.radius));
    offer->plan.patience = INFINITY;
    if (basin) {
        offer->plan.basin = offer->plan.like = track->basin = index_of(track, basin);
        offer->plan.eagerness = 0;
        if (basin->is.state == BASIN_ROUGH || basin->estimate.population)
            offer->solver = &cma_solver;
    }
    return true;
}

/* A track that has strayed to an optimum of its own needs a model of that. */
void track_take_descent(struct track *track, const struct descent *descent) {
    bool strayed = track->basin == NO_BASIN;
    if (track->step != STEP_DESCEND || track->basin != descent->plan.basin ||
        (strayed && descent->plan.start != track->corrector.centre))
        return;
    bool merged = descent->ending == BASIN_MERGED && descent->valley.basin < track->registry->count;
    bool stuck = descent->ending == BASIN_ROUGH || descent->ending == BASIN_PAUSED;
    bool again = stuck && track->now.polished && track->now.descents < MOST_DESCENTS;
    track->basin = merged ? descent->valley.basin : descent->basin;
    track->step = again ? STEP_DESCENT_DUE : STEP_REST;
    if (strayed && descent->ending == BASIN_CONVERGED)
        take_over(track, descent->basin, true);
}

struct track_view track_view(const struct track *track) {
    const struct history *history = &track->core->history;
    const struct basin *basin = basin_of(track);
    bool rests = track->step == STEP_REST;
    struct track_view view = {rests ? TRACK_LOST : TRACK_BUSY,
                              {.row = NO_ROW, .cluster = NO_CLUSTER},
                              .estimate = track->guess,
                              .first_row = track->first_row,
                              .has_model = track->corrector.now.known};
    if (!basin || history->violations[basin->row] > 0 || basin->is.doubtful)
        return view;
    /* A descent that has arrived may still be testing its neighbours. */
    bool converged = basin->is.state == BASIN_CONVERGED ||
                     (basin->is.state == BASIN_ACTIVE && basin->estimate.arrived);
    bool corrected = rests && basin->row == track->corrector.centre && basin->estimate.arrived &&
                     !track->now.descents && !track->now.failures;
    view.optimum = registry_optimum(track->registry, index_of(track, basin), converged);
    view.point = history_point(history, basin->row);
    view.sound = converged || basin->estimate.arrived;
    view.estimate = corrected ? track->corrector.estimate : view.point;
    view.surprise = sqrt(vector_distance2(history->dim, view.estimate, track->guess));
    if (rests)
        view.state = converged || track->now.polished ? TRACK_DONE : TRACK_CLOSE;
    return view;
}

void track_transfer(struct track *track, struct codec *codec) {
    const struct history *history = &track->core->history;
    corrector_transfer(&track->corrector, codec);
    batch_transfer(&track->batch, history, codec);
    noise_transfer(&track->noise, history, codec);
    codec_doubles(codec, track->guess, (history->dim + 1) * history->dim);
    codec_index(codec, &track->step, STEP_COUNT);
    codec_optional_index(codec, &track->basin, track->registry->count);
    codec_optional_index(codec, &track->first_row, history->count);
    CODEC_VALUE(codec, track->now);
    codec_require(codec, track->step == STEP_GUESS || track->step == STEP_REST ||
                             track->corrector.centre != NO_ROW);
}
