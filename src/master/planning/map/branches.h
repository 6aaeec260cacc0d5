/* Which optima of neighbouring contexts belong together.
 *
 * Each track of a context's search has an entry here. An optimum that a search finds by itself
 * founds a branch. Every member of a branch gives leads to its neighbours, and following a lead
 * makes a track there. If that ends where it was expected, it is a member too. Otherwise the branch
 * may have ended, and the track founds another. Two branches are one if they have no context in
 * common, and one leads to the other as expected, or each leads to the other. */
#pragma once

#include "master/planning/map/graph.h"
#include "master/search/tracks.h"

#define NO_BRANCH SIZE_MAX

/* The leads that are taken to have gone as expected before any has been followed. */
enum { LINK_PRIOR = 2 };

/* A track, and the context that it leads to, if any. */
struct lead {
    size_t context, track, target;
};

struct lead_queue {
    struct lead *items;
    size_t first, count, capacity;
};

enum queue_kind {
    QUEUE_RETURN, /* back from a surprise */
    QUEUE_FOLLOW,
    QUEUE_SMOOTH, /* members of a continuum, to be chosen anew or polished */
    QUEUE_POLISH,
    QUEUE_SPARE,  /* of further members of a continuum, and of tracks that got stuck */
    QUEUE_PARKED, /* not wanted for now */
    QUEUE_COUNT,
};

struct entry {
    size_t branch; /* that it is a member of, or NO_BRANCH */
    size_t tried;  /* the branch whose lead it followed, or NO_BRANCH */
    struct lead lead;
    uint32_t sweeps; /* how often its member of a continuum has been chosen anew */
    bool pending;    /* it has not ended yet */
    bool spare;      /* its lead was one that waits for its share */
};

struct site {
    struct tracks *tracks;
    const struct history *history;
    struct entry *entries;
    size_t capacity;
    size_t n_explored; /* its exploration samples that have not failed */
    size_t reference;  /* in a map's first context: the feasible one with most of those */
    bool restored;     /* its optima came from an earlier run */
    size_t old_map;    /* that it had in that run */
};

struct branch {
    size_t heir;    /* the branch that it has joined, or itself */
    size_t home;    /* a context where `within` has admitted it */
    double trust;   /* a surprise that has proved harmless */
    int32_t number; /* that an earlier run has given it, or 0 */
    bool flat;      /* its members are chosen from a continuum */
    bool spare;     /* another such branch came first */
    bool kept;      /* an earlier run has listed it */
};

struct branches {
    const struct space *space;
    size_t dim;
    struct graph graph;
    struct site *sites; /* by context */
    struct branch *all;
    size_t count, capacity;
    struct lead_queue queues[QUEUE_COUNT];
    size_t reference;       /* the context with most exploration samples */
    size_t n_busy, n_ended; /* tracks */
    uint64_t arrivals;      /* the leads that have ended */
    uint64_t links;         /* the leads that have gone as expected */
};

/* The problem and the searches must outlive them. */
void branches_init(struct branches *branches, const struct archive_problem *problem,
                   struct search *const *searches);
void branches_free(struct branches *branches);
void branches_transfer(struct branches *branches, struct codec *codec);

/* Changes. */

/* Founds a branch at an optimum that the context's search lists, unless it has one or is one more
 * member of a well-known continuum. Returns whether it did. */
bool branches_found(struct branches *branches, size_t context, const struct optimum *optimum,
                    bool impatient);
/* Makes an earlier run's optimum a member of this branch, or with NO_BRANCH of a new one, which it
 * returns. */
size_t branches_restore(struct branches *branches, size_t context, const struct optimum *optimum,
                        size_t branch);
/* Call for each result, and say whether it is an exploration sample that has not failed. */
void branches_count_result(struct branches *branches, size_t context, bool explored);

/* Questions. */

static inline bool branches_have(const struct branches *branches, enum queue_kind kind) {
    return branches->queues[kind].first < branches->queues[kind].count;
}

bool branches_has_feasible(const struct branches *branches, size_t context);
/* Whether leads mostly go as expected. */
bool branches_are_related(const struct branches *branches);
/* The branch of a track that is a member and has a feasible point, or NO_BRANCH. */
size_t branches_of(const struct branches *branches, size_t context, size_t track);
/* The branch's track in a context, or NO_TRACK. */
size_t branches_member(const struct branches *branches, size_t branch, size_t context);
/* Whether some track of the context is at this optimum. */
bool branches_know(const struct branches *branches, size_t context, const struct optimum *optimum);
/* Whether `within` admits an optimum with this reward beside the context's members. */
bool branches_admit(const struct branches *branches, size_t context, const struct optimum *optimum);
/* Whether it is clearly better than all of them. */
bool branches_beaten_by(const struct branches *branches, size_t context,
                        const struct optimum *optimum);
/* A difference between two optima's rewards that means nothing. */
double branches_tie(const struct optimum *optimum, const struct optimum *other);
/* Of the context, as far as the exploration of its map shows it. */
struct track_scale branches_scale(const struct branches *branches, size_t context);
