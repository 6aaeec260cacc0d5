/* What the search of one context offers a map of many: it can follow an optimum of a neighbouring
 * context to its own, without exploring. Each such optimum is a track, and one of its clusters.
 * Tracks count from 0 within their search. Points are in the unit cube. */
#pragma once

#include "master/search/search.h"

#define NO_TRACK SIZE_MAX

enum track_state {
    TRACK_BUSY,
    TRACK_CLOSE, /* it has stopped near its optimum, or is stuck; polishing goes on from there */
    TRACK_DONE,
    TRACK_LOST, /* it has no feasible point */
};

struct track_view {
    enum track_state state;
    struct optimum optimum; /* its row is NO_ROW if it has none; tracks that meet share a cluster */
    /* Of its row, and of the optimum as far as it can tell. Valid until the next ask or tell. */
    const double *point, *estimate;
    size_t first_row; /* its guess as simulated, or NO_ROW */
    bool has_model;   /* for a neighbour to inherit */
    bool sound;       /* it has converged or is close, and is not just stuck */
    double surprise;  /* how far that is from the guess */
};

/* By the search's exploration: how far a typical reward lies below the best, and the least that
 * `within` admits. */
struct track_scale {
    double span, margin;
};

struct tracks;

struct track_lead {
    const double *guess;
    double radius; /* of its first step */
    double leash;  /* further than this from the guess, the optimum may be quite another */
    double reach;  /* a known optimum this near is taken to be the same */
    /* The track whose slopes, curvature, shape and noise it starts with. */
    const struct tracks *neighbours;
    size_t neighbour;
    double effort; /* if not 0, it rests after measuring its slopes about this often */
};

/* For a search whose problem has `follows`. They last as long as it does. */
struct tracks *search_tracks(struct search *search);

/* Unless it may explore, the search asks only for its start points and its tracks' points, and is
 * otherwise silent, with ASK_WAIT or ASK_DONE. */
void tracks_allow_exploring(struct tracks *tracks, bool allowed);
/* Says whether the map has been explored enough for this search to settle. */
void tracks_vouch(struct tracks *tracks, bool enough);

/* Each returns a new track. */

size_t tracks_follow(struct tracks *tracks, const struct track_lead *lead);
/* For an optimum that the search lists. NO_TRACK if a descent is still at work there, unless
 * `impatient`. If it `measures` its model, its neighbours need not. */
size_t tracks_adopt(struct tracks *tracks, const struct optimum *optimum, bool impatient,
                    bool measures);
/* For an optimum of an earlier run, whose row the search has been told. It costs nothing. */
size_t tracks_restore(struct tracks *tracks, const struct optimum *optimum);

/* Takes a track that is close on to the tolerance. */
void tracks_polish(struct tracks *tracks, size_t index);
/* A track that has stopped being busy and has not been returned since, or NO_TRACK. */
size_t tracks_take_ended(struct tracks *tracks);

size_t tracks_count(const struct tracks *tracks);
struct track_view tracks_view(const struct tracks *tracks, size_t index);
/* How many descents that no track began have ended. */
size_t tracks_other_descents(const struct tracks *tracks);
/* Whether an optimum is an exact fit of fewer targets than parameters, and so on a continuum. */
bool tracks_is_exact_fit(const struct tracks *tracks, const struct optimum *optimum);
bool tracks_are_busy(const struct tracks *tracks);
struct track_scale tracks_scale(const struct tracks *tracks);
/* The first row with this point, in the axes' units, or NO_ROW. */
size_t tracks_find_row(const struct tracks *tracks, const double *point);
