/* One branch's optimum in one search, and the way to it: a guess, and then a corrector's steps.
 * Where those fail or do not suit, an ordinary descent takes over with the neighbour's shape. */
#pragma once

#include "master/search/follow/corrector.h"
#include "master/search/starts/start.h"
#include "master/search/tracks.h"

/* In the first two its batch holds points. */
enum step { STEP_GUESS, STEP_CORRECT, STEP_DESCENT_DUE, STEP_DESCEND, STEP_REST, STEP_COUNT };

struct track {
    struct search_core *core;
    struct registry *registry;
    struct corrector corrector;
    struct batch batch;
    struct noise noise;    /* the neighbour's */
    double *guess, *shape; /* the second is the neighbour's covariance */
    size_t step, basin, first_row;
    struct {
        double radius, leash, reach; /* as in track_lead */
        double failures;             /* of the corrector, in a row along the branch */
        int32_t guesses, descents, polished, reported;
    } now;
};

/* It starts at rest. */
void track_init(struct track *track, struct registry *registry);
void track_free(struct track *track);
void track_transfer(struct track *track, struct codec *codec);

/* As in tracks.h. */
void track_follow(struct track *track, const struct track *neighbour,
                  const struct track_lead *lead);
void track_adopt(struct track *track, const struct optimum *optimum, bool measures);
void track_restore(struct track *track, const struct optimum *optimum);
void track_polish(struct track *track);
struct track_view track_view(const struct track *track);

/* Call when its batch is answered. */
void track_advance(struct track *track);
/* For one whose descent is due. False if it has come to rest instead. */
bool track_offer_descent(struct track *track, struct offer *offer);
/* Takes an ended descent that some track has offered. */
void track_take_descent(struct track *track, const struct descent *descent);
