/* Lets the contexts of a run learn from each other. A few are explored by their searches, and each
 * optimum found there is followed through the others as a branch. docs/contexts.md has the method.
 *
 * Like the searches it is deterministic: the same asks and tells give the same points. */
#pragma once

#include "master/planning/map/checks.h"
#include "master/planning/map/scouting.h"

/* Contexts whose tracks may have a point to give, newest last. */
struct ready_list {
    size_t *contexts, count;
    bool *holds;
};

/* What a context was like when the map last looked. Plain data. */
struct glance {
    uint64_t descents; /* that had ended */
    double points;     /* the sum of its members' coordinates, which changes with any of them */
};

struct map {
    const struct config *config;
    size_t budget;            /* trials */
    struct search **searches; /* by context */
    struct branches branches;
    struct scouting scouting;
    struct checks checks;
    size_t failures; /* the latest results in a row */
    bool has_succeeded;
    size_t *tries; /* by context: its results, but for those of a simulator that had died */
    struct ready_list following, polishing;
    struct glance *glances; /* by context */
    struct {
        double followed;  /* evaluations of leads */
        double credit;    /* what polishing, checks and spare leads may spend before exploration */
        double unpark_at; /* exploration's evaluations */
        double embargo;   /* evaluations for added contexts, before the others are explored again */
        uint64_t turn, unsuggested; /* contexts asked for a suggestion; those in a row without */
        uint64_t doubts;            /* asks during runs of failures */
        uint64_t reopened;
    } now;
};

struct map_request {
    size_t context;
    struct proposal proposal; /* a check or a control has NO_TICKET */
};

/* Whether a run of this config has a map. Its searches must then be created with `follows`. */
bool map_applies(const struct config *config);
/* Copies the list of searches. They, the config and the archive must outlive the map. */
struct map *map_create(const struct config *config, const struct archive *archive,
                       struct search *const *searches, size_t budget);
void map_destroy(struct map *map);
/* After the searches' own. */
void map_transfer(struct map *map, struct codec *codec);

/* Gives the next point, if the budget has `left` more. False if it needs a result first, or every
 * search has ended. */
bool map_ask(struct map *map, size_t left, size_t open_checks, struct map_request *request,
             double *point);
/* Call when a search has been told or has recalled a result. Only a telling changes the plans. */
void map_count_result(struct map *map, size_t context, enum stage stage);
void map_review(struct map *map, size_t context);
/* For a new launch, which may bring suggestions or another rule for stopping. */
void map_reopen(struct map *map);
/* Call after branches_restore, with the evaluations of a context in the earlier run, and whether
 * that had looked enough. */
void map_take_restored(struct map *map, double evaluations_each, bool settled);

/* Whether every wanted branch has been followed as far as it goes, polished and checked. */
bool map_is_settled(const struct map *map);
/* Whether the context has no feasible point after all that it may spend, though others have. */
bool map_gives_up_on(const struct map *map, size_t context);
/* Whether the map is settled, and the context's search need not look for further optima. */
bool map_vouches_for(const struct map *map, size_t context);
