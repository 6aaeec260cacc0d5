/* All the clusters of one search. A climber that arrives is reviewed before it counts as an
 * optimum: no small step along an axis may improve it, and a valley must part it from the
 * nearest known optimum. So each basin is listed once. */
#pragma once

#include "master/search/local/policy/climber.h"

struct review {
    size_t rival; /* the cluster that it is compared with; itself if there is none */
    uint64_t asked, answered;
    struct member better; /* the best neighbour, if one beats the climber */
    bool valley;
};

struct cluster {
    struct climber climber;
    size_t state; /* enum cluster_state; one under review is still active */
    struct review review;
};

struct team {
    struct climb climb;
    struct cluster *clusters;
    size_t count, capacity;
    size_t oldest; /* no earlier cluster is active */
};

void team_init(struct team *team, struct search_core *core, struct policy_plan plan);
void team_free(struct team *team);
/* Takes over the Gaussian. */
void team_add(struct team *team, struct gaussian start, struct member best);
/* Gives up the active clusters with the poorest samples until at most `limit` are left. */
void team_trim(struct team *team, size_t limit);
size_t team_count_active(const struct team *team);

static inline bool cluster_climbs(const struct cluster *cluster) {
    return cluster->state == CLUSTER_ACTIVE && cluster->climber.arrival == ARRIVAL_NONE;
}

static inline bool cluster_reviewed(const struct cluster *cluster) {
    return cluster->climber.arrival != ARRIVAL_NONE &&
           (cluster->state == CLUSTER_CONVERGED || cluster->state == CLUSTER_PAUSED);
}

/* Whether one cluster's best sample beats another's. The older wins a tie. */
bool team_leads(const struct team *team, size_t index, size_t other);

/* Candidates' tags have the top bit set, which no other stage's may. */
#define TEAM_TAG (UINT64_C(1) << 63)

void team_draw(struct team *team, size_t index, struct candidate *candidate);
/* False if no review needs a point. */
bool team_probe(struct team *team, struct candidate *candidate);
/* Returns the cluster whose policy this changed, or NULL. */
const struct cluster *team_tell(struct team *team, const struct outcome *outcome);

void team_cluster_at(const struct team *team, size_t index, struct cluster_view *view);
void team_transfer(struct team *team, struct codec *codec);
