#include "master/planning/map/leads.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/planning/map/entries.h"
#include "master/planning/map/predictor.h"

enum { MOST_TRIES = 3 }; /* of a branch at one context */
/* Of a track on a continuum; see struct track_lead. */
static const double sweep_effort = 1, late_effort = 4;
/* In the cube, for each parameter: a surprise that needs no test, the first trust radius on a
 * continuum, and the distance within which a track has met a known optimum. */
static const double harmless_surprise = 0.06, flat_radius = 0.1, widest_reach = 0.015;
/* As shares of the way to the nearest other optimum, that distance and a surprise are at most: */
static const double reach_share = 0.2, surprise_share = 0.4;
/* Any other first radius is this share of the leash, so that one step can show it to be too short.
 */
static const double radius_share = 1.2;

/* The branch's sound members, by a breadth-first walk from the lead, and then nearest first. */
static void gather_known(const struct branches *branches, size_t branch, struct lead lead,
                         struct known_entries *known) {
    const struct graph *graph = &branches->graph;
    *known = (struct known_entries){
        1, {lead.context}, {view_at(branches, lead.context, lead.track).estimate}};
    for (size_t next = 0; next <= known->count && graph_same_map(graph, lead.context, lead.target);
         next++) {
        const struct graph_node *node =
            &graph->nodes[next ? known->contexts[next - 1] : lead.target];
        for (size_t n = 0; n < node->n_neighbours && known->count < MOST_PREDICTORS; n++) {
            size_t context = node->neighbours[n], seen = 0;
            while (seen < known->count && known->contexts[seen] != context)
                seen++;
            size_t track = seen < known->count || context == lead.target
                               ? NO_TRACK
                               : branches_member(branches, branch, context);
            if (track == NO_TRACK ||
                !(branches->all[branch].flat || view_at(branches, context, track).sound))
                continue;
            known->contexts[known->count] = context;
            known->points[known->count++] = view_at(branches, context, track).estimate;
        }
    }
}

/* From a track to the nearest other member of its context. */
static double isolation_of(const struct branches *branches, struct lead lead) {
    struct track_view own = view_at(branches, lead.context, lead.track);
    double least = INFINITY;
    for (size_t track = 0; track < count_at(branches, lead.context); track++) {
        struct track_view other = view_at(branches, lead.context, track);
        if (branches_of(branches, lead.context, track) != NO_BRANCH &&
            other.optimum.cluster != own.optimum.cluster)
            least = fmin(least, vector_distance2(branches->dim, own.estimate, other.estimate));
    }
    return sqrt(least);
}

/* A branch that has missed a context, or got stuck there, may try it again from other sides. */
static bool is_open(const struct branches *branches, size_t branch, struct lead lead) {
    size_t tries = 0, member = branches_member(branches, branch, lead.target);
    if (member != NO_TRACK &&
        (branches->all[branch].flat || view_at(branches, lead.target, member).sound))
        return false;
    for (size_t track = 0; track < count_at(branches, lead.target); track++) {
        const struct entry *entry = entry_at(branches, lead.target, track);
        if (heir_of(branches, entry->tried) != branch)
            continue;
        if (entry->pending || entry->lead.context == lead.context)
            return false;
        tries++;
    }
    return tries < MOST_TRIES;
}

double leads_harmless_surprise(const struct branches *branches) {
    return harmless_surprise * sqrt((double)branches->dim);
}

double leads_leash(const struct branches *branches, size_t branch, struct lead lead) {
    const struct branch *own = &branches->all[branch];
    return own->flat ? INFINITY
                     : fmin(fmax(leads_harmless_surprise(branches), own->trust),
                            surprise_share * isolation_of(branches, lead));
}

/* A restored member has none of its own. */
static struct lead nearest_model(const struct branches *branches, size_t branch,
                                 const struct known_entries *known, struct lead lead) {
    for (size_t i = 0; i < known->count; i++) {
        size_t context = known->contexts[i], track = branches_member(branches, branch, context);
        if (track != NO_TRACK && view_at(branches, context, track).has_model)
            return (struct lead){context, track, lead.target};
    }
    return lead;
}

/* A member that stays stuck is guessed without itself, and from another side each time. */
static struct lead from_outside(const struct branches *branches, size_t branch, struct lead lead,
                                uint32_t sweeps) {
    const struct graph_node *node = &branches->graph.nodes[lead.context];
    for (size_t n = 0; n < node->n_neighbours; n++) {
        size_t context = node->neighbours[(n + sweeps) % node->n_neighbours];
        size_t track = branches_member(branches, branch, context);
        if (track != NO_TRACK && view_at(branches, context, track).sound)
            return (struct lead){context, track, lead.target};
    }
    return lead;
}

/* A lead to its own context is a sweep. */
static void follow(struct branches *branches, size_t branch, struct lead lead, bool spare) {
    bool flat = branches->all[branch].flat;
    uint32_t sweeps =
        lead.context == lead.target ? entry_at(branches, lead.context, lead.track)->sweeps + 1 : 0;
    struct lead source = sweeps > SWEEPS ? from_outside(branches, branch, lead, sweeps) : lead;
    struct known_entries known;
    double *guess = NEW(double, branches->dim), root = sqrt((double)branches->dim);
    gather_known(branches, branch, source, &known);
    predictor_guess(&branches->graph, &known, lead.target, branches->dim, flat, guess);
    struct lead model = nearest_model(branches, branch, &known, source);
    double leash = leads_leash(branches, branch, lead);
    struct track_lead plan = {
        .guess = guess,
        .radius = flat ? flat_radius * root : fmax(radius_share * leash, widest_reach),
        .leash = leash,
        .reach = sweeps ? 0 : fmin(widest_reach * root, reach_share * isolation_of(branches, lead)),
        .neighbours = branches->sites[model.context].tracks,
        .neighbour = model.track,
        .effort = flat ? (sweeps < SWEEPS ? sweep_effort : late_effort) : 0};
    size_t track = tracks_follow(branches->sites[lead.target].tracks, &plan);
    *branches_add_entry(branches, lead.target, track) =
        (struct entry){NO_BRANCH, branch, lead, sweeps, true, spare};
    free(guess);
}

bool leads_sweep_is_due(const struct branches *branches, size_t context, size_t track) {
    const struct branch *branch = &branches->all[branches_of(branches, context, track)];
    bool insists = !branch->spare && !view_at(branches, context, track).sound;
    return branch->flat && !branches->sites[context].restored &&
           entry_at(branches, context, track)->sweeps < (insists ? MOST_SWEEPS : SWEEPS);
}

static bool start_lead(struct branches *branches, enum queue_kind kind, struct lead lead) {
    size_t branch = branches_of(branches, lead.context, lead.track);
    bool polishes = lead.target == lead.context;
    if (branch != NO_BRANCH && polishes && leads_sweep_is_due(branches, lead.context, lead.track)) {
        follow(branches, branch, lead, true);
        return true;
    }
    if (branch == NO_BRANCH ||
        (polishes ? view_at(branches, lead.context, lead.track).state != TRACK_CLOSE
                  : !is_open(branches, branch, lead)))
        return false;
    if (branches->all[branch].flat &&
        !graph_same_map(&branches->graph, lead.context, lead.target) &&
        branches_count_flat(branches, lead.target) > 0)
        return false;
    if (kind != QUEUE_RETURN && !branches_want(branches, branch, lead.context)) {
        branches_push(branches, QUEUE_PARKED, lead);
        return false;
    }
    branches->n_busy += polishes;
    if (polishes)
        tracks_polish(branches->sites[lead.context].tracks, lead.track);
    else
        follow(branches, branch, lead, kind == QUEUE_SPARE);
    return true;
}

size_t leads_start(struct branches *branches, enum queue_kind kind) {
    struct lead_queue *queue = &branches->queues[kind];
    while (branches_have(branches, kind)) {
        struct lead lead = queue->items[queue->first++];
        if (start_lead(branches, kind, lead))
            return lead.target;
    }
    return branches->graph.count;
}

void leads_unpark(struct branches *branches) {
    struct lead_queue *parked = &branches->queues[QUEUE_PARKED];
    while (branches_have(branches, QUEUE_PARKED)) {
        struct lead lead = parked->items[parked->first++];
        branches_push(branches, lead.target == lead.context ? QUEUE_POLISH : QUEUE_FOLLOW, lead);
    }
}
