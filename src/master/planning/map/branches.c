#include "master/planning/map/entries.h"

#include "common/base/memory.h"

#include <math.h>

enum { MOST_FLAT = 4 }; /* branches that one map draws from continua */
/* Optima that no valley test has compared are the same within these distances; the second is for
 * each parameter. */
static const double converged_reach = 1e-3, unconverged_reach = 3e-3;
/* Rewards tie within this many tolerances, or standard errors. */
static const double tie_tolerances = 30, tie_errors = 4;

void branches_init(struct branches *branches, const struct archive_problem *problem,
                   struct search *const *searches) {
    *branches = (struct branches){&problem->space, problem->space.dim, graph_make(problem),
                                  .sites = NEW(struct site, problem->space.n_contexts)};
    for (size_t context = 0; context < branches->graph.count; context++)
        branches->sites[context] = (struct site){.tracks = search_tracks(searches[context]),
                                                 .history = search_history(searches[context]),
                                                 .reference = context};
}

void branches_free(struct branches *branches) {
    for (size_t context = 0; context < branches->graph.count; context++)
        free(branches->sites[context].entries);
    for (size_t kind = 0; kind < QUEUE_COUNT; kind++)
        free(branches->queues[kind].items);
    graph_free(&branches->graph);
    free(branches->sites);
    free(branches->all);
}

void branches_push(struct branches *branches, enum queue_kind kind, struct lead lead) {
    struct lead_queue *queue = &branches->queues[kind];
    if (queue->first == queue->count)
        queue->first = queue->count = 0;
    RESERVE(queue->items, queue->capacity, queue->count + 1);
    queue->items[queue->count++] = lead;
}

size_t branches_of(const struct branches *branches, size_t context, size_t track) {
    size_t branch = heir_of(branches, entry_at(branches, context, track)->branch);
    return branch == NO_BRANCH || view_at(branches, context, track).optimum.row == NO_ROW
               ? NO_BRANCH
               : branch;
}

size_t branches_member(const struct branches *branches, size_t branch, size_t context) {
    for (size_t track = 0; track < count_at(branches, context); track++)
        if (heir_of(branches, entry_at(branches, context, track)->branch) == branch &&
            branches_of(branches, context, track) == branch)
            return track;
    return NO_TRACK;
}

static bool are_same(const struct branches *branches, size_t context, const struct optimum *first,
                     const struct optimum *second) {
    double reach = first->converged && second->converged
                       ? converged_reach
                       : unconverged_reach * sqrt((double)branches->dim);
    return first->row != NO_ROW && second->row != NO_ROW &&
           ((first->cluster == second->cluster && first->cluster != NO_CLUSTER) ||
            history_distance(branches->sites[context].history, first->row, second->row) < reach);
}

size_t branches_owner(const struct branches *branches, size_t context,
                      const struct optimum *optimum) {
    for (size_t track = 0; track < count_at(branches, context); track++) {
        struct optimum own = view_at(branches, context, track).optimum;
        if (branches_of(branches, context, track) != NO_BRANCH &&
            are_same(branches, context, &own, optimum))
            return track;
    }
    return NO_TRACK;
}

bool branches_know(const struct branches *branches, size_t context, const struct optimum *optimum) {
    for (size_t track = 0; track < count_at(branches, context); track++) {
        struct optimum own = view_at(branches, context, track).optimum;
        if (are_same(branches, context, &own, optimum))
            return true;
    }
    return false;
}

bool branches_has_feasible(const struct branches *branches, size_t context) {
    const struct history *history = branches->sites[context].history;
    return history->best != NO_ROW && history->violations[history->best] == 0;
}

/* A scale runs from a feasible point to the typical one, so it needs both. */
static size_t weight_as_reference(const struct branches *branches, size_t context) {
    return branches_has_feasible(branches, context) ? branches->sites[context].n_explored : 0;
}

void branches_count_result(struct branches *branches, size_t context, bool explored) {
    struct site *sites = branches->sites;
    size_t *references[] = {&sites[branches->graph.nodes[context].map].reference,
                            &branches->reference};
    sites[context].n_explored += explored;
    for (size_t i = 0; i < LENGTH(references); i++)
        if (weight_as_reference(branches, context) > weight_as_reference(branches, *references[i]))
            *references[i] = context;
}

struct track_scale branches_scale(const struct branches *branches, size_t context) {
    size_t reference = branches->sites[branches->graph.nodes[context].map].reference;
    if (!weight_as_reference(branches, reference))
        reference = branches->reference;
    return tracks_scale(branches->sites[reference].tracks);
}

double branches_tie(const struct optimum *optimum, const struct optimum *other) {
    return tie_tolerances * fmax(optimum->tolerance, other->tolerance) +
           tie_errors * hypot(optimum->standard_error, other->standard_error);
}

/* How far an optimum is behind the context's best member, beyond a tie; negative if it leads. */
static double lag_of(const struct branches *branches, size_t context, const struct optimum *optimum,
                     double tie_sign) {
    double lag = -INFINITY;
    for (size_t track = 0; track < count_at(branches, context); track++) {
        struct optimum other = view_at(branches, context, track).optimum;
        if (branches_of(branches, context, track) != NO_BRANCH)
            lag = fmax(lag,
                       other.reward - optimum->reward - tie_sign * branches_tie(optimum, &other));
    }
    return lag;
}

bool branches_admit(const struct branches *branches, size_t context,
                    const struct optimum *optimum) {
    return lag_of(branches, context, optimum, 1) <= branches_scale(branches, context).margin;
}

bool branches_beaten_by(const struct branches *branches, size_t context,
                        const struct optimum *optimum) {
    return lag_of(branches, context, optimum, -1) < 0;
}

static bool is_admitted_in(const struct branches *branches, size_t branch, size_t context) {
    size_t track = branches_member(branches, branch, context);
    if (track == NO_TRACK)
        return false;
    struct optimum optimum = view_at(branches, context, track).optimum;
    return branches_admit(branches, context, &optimum);
}

bool branches_want(struct branches *branches, size_t branch, size_t context) {
    struct branch *own = &branches->all[branch];
    if (own->kept || is_admitted_in(branches, branch, own->home))
        return true;
    if (!is_admitted_in(branches, branch, context))
        return false;
    own->home = context;
    return true;
}

size_t branches_count_flat(const struct branches *branches, size_t context) {
    size_t count = 0;
    for (size_t b = 0; b < branches->count; b++)
        count += branches->all[b].flat && branches->all[b].heir == b &&
                 graph_same_map(&branches->graph, context, branches->all[b].home);
    return count;
}

size_t branches_add(struct branches *branches, size_t context, const struct optimum *optimum) {
    bool flat = optimum->flat;
    bool spare = flat && branches_count_flat(branches, context) > 0;
    RESERVE(branches->all, branches->capacity, branches->count + 1);
    branches->all[branches->count] =
        (struct branch){.heir = branches->count, .home = context, .flat = flat, .spare = spare};
    return branches->count++;
}

struct entry *branches_add_entry(struct branches *branches, size_t context, size_t track) {
    struct site *site = &branches->sites[context];
    RESERVE(site->entries, site->capacity, track + 1);
    branches->n_busy++;
    site->entries[track] =
        (struct entry){NO_BRANCH, NO_BRANCH, {context, track, context}, 0, true, false};
    return &site->entries[track];
}

bool branches_are_related(const struct branches *branches) {
    return 2 * (branches->links + LINK_PRIOR) >= branches->arrivals;
}

bool branches_found(struct branches *branches, size_t context, const struct optimum *optimum,
                    bool impatient) {
    size_t owner = branches_owner(branches, context, optimum);
    if (owner != NO_TRACK) {
        branches->all[branches_of(branches, context, owner)].flat |= optimum->flat;
        return false;
    }
    if (branches_know(branches, context, optimum))
        return false;
    if (optimum->flat && branches_count_flat(branches, context) >= MOST_FLAT &&
        !branches_beaten_by(branches, context, optimum))
        return false;
    size_t track = tracks_adopt(branches->sites[context].tracks, optimum, impatient,
                                branches_are_related(branches));
    if (track == NO_TRACK)
        return false;
    struct entry *entry = branches_add_entry(branches, context, track);
    entry->branch = branches_add(branches, context, optimum);
    return true;
}

size_t branches_restore(struct branches *branches, size_t context, const struct optimum *optimum,
                        size_t branch) {
    for (size_t track = 0; track < count_at(branches, context); track++)
        if (view_at(branches, context, track).optimum.row == optimum->row)
            return branch;
    if (branch == NO_BRANCH || branches_member(branches, branch, context) != NO_TRACK)
        branch = branches_add(branches, context, optimum);
    branches->all[branch].kept = branches->sites[context].restored = true;
    branches_add_entry(branches, context, tracks_restore(branches->sites[context].tracks, optimum))
        ->branch = branch;
    return branch;
}

static void transfer_lead(const struct branches *branches, struct lead *lead, struct codec *codec) {
    codec_index(codec, &lead->context, branches->graph.count);
    codec_index(codec, &lead->track, count_at(branches, lead->context));
    codec_index(codec, &lead->target, branches->graph.count);
}

static void transfer_site(struct branches *branches, size_t context, struct codec *codec) {
    size_t map = branches->graph.nodes[context].map;
    CODEC_VALUE(codec, map);
    codec_require(codec, map == branches->graph.nodes[context].map);
    codec_flag(codec, &branches->sites[context].restored);
    CODEC_VALUE(codec, branches->sites[context].old_map);
    for (size_t track = 0; track < count_at(branches, context); track++) {
        struct entry *entry = codec->loading ? branches_add_entry(branches, context, track)
                                             : entry_at(branches, context, track);
        codec_optional_index(codec, &entry->branch, branches->count);
        codec_optional_index(codec, &entry->tried, branches->count);
        transfer_lead(branches, &entry->lead, codec);
        CODEC_VALUE(codec, entry->sweeps);
        codec_flag(codec, &entry->pending);
        codec_flag(codec, &entry->spare);
        codec_require(codec,
                      entry->branch != NO_BRANCH || entry->tried != NO_BRANCH || !entry->pending);
    }
}

void branches_transfer(struct branches *branches, struct codec *codec) {
    CODEC_VALUE(codec, branches->links);
    CODEC_VALUE(codec, branches->arrivals);
    codec_length(codec, &branches->count, sizeof(double));
    RESERVE(branches->all, branches->capacity, branches->count);
    for (size_t b = 0; b < branches->count; b++) {
        struct branch *branch = &branches->all[b];
        codec_index(codec, &branch->heir, b + 1);
        codec_index(codec, &branch->home, branches->graph.count);
        CODEC_VALUE(codec, branch->trust);
        CODEC_VALUE(codec, branch->number);
        codec_require(codec, branch->number >= 0 && branch->number < INT32_MAX / 2);
        codec_flag(codec, &branch->flat);
        codec_flag(codec, &branch->spare);
        codec_flag(codec, &branch->kept);
    }
    for (size_t context = 0; context < branches->graph.count; context++)
        transfer_site(branches, context, codec);
    CODEC_VALUE(codec, branches->n_busy);
    for (struct lead_queue *queue = branches->queues; queue < branches->queues + QUEUE_COUNT;
         queue++) {
        size_t count = queue->count - queue->first;
        codec_length(codec, &count, sizeof *queue->items);
        queue->count = queue->first + count;
        RESERVE(queue->items, queue->capacity, queue->count);
        for (size_t i = queue->first; i < queue->count; i++)
            transfer_lead(branches, &queue->items[i], codec);
    }
}
