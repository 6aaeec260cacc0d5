#include "master/planning/map/branches.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/planning/map/predictor.h"

/* Branches that one map draws from continua; tries of a branch at a context where it gets stuck. */
enum { MOST_FLAT = 4, MOST_TRIES = 3 };
/* The members of a continuum are chosen anew this often, each time with little effort. In the first
 * sweeps, one that fits gives way even to one that does not yet. */
enum { SWEEPS = 5, FORCED_SWEEPS = 3 };
static const double sweep_effort = 1;
/* In the cube, for each parameter: a surprise that needs no test, and the first trust radius. */
static const double harmless_surprise = 0.06, flat_radius = 0.1, radius_share = 1.2;
static const double trust_growth = 1.5;
/* Optima that no valley test has compared are the same within these distances; the second is for
 * each parameter. */
static const double converged_reach = 1e-3, unconverged_reach = 3e-3;
/* A track has met a known optimum within this distance, for each parameter. */
static const double widest_reach = 0.015;
/* As shares of the way to the nearest other optimum, neither that nor a surprise may be more. */
static const double reach_share = 0.2, surprise_share = 0.4;
/* Rewards tie within this many tolerances, or standard errors. */
static const double tie_tolerances = 30, tie_errors = 4;

void branches_init(struct branches *branches, const struct archive_problem *problem,
                   struct search *const *searches) {
    *branches = (struct branches){problem->space.dim, graph_make(problem),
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

static void push(struct branches *branches, enum queue_kind kind, struct lead lead) {
    struct lead_queue *queue = &branches->queues[kind];
    if (queue->first == queue->count)
        queue->first = queue->count = 0;
    RESERVE(queue->items, queue->capacity, queue->count + 1);
    queue->items[queue->count++] = lead;
}

static size_t heir_of(const struct branches *branches, size_t branch) {
    while (branch != NO_BRANCH && branches->all[branch].heir != branch)
        branch = branches->all[branch].heir;
    return branch;
}

static struct entry *entry_at(const struct branches *branches, size_t context, size_t track) {
    return &branches->sites[context].entries[track];
}

static struct track_view view_at(const struct branches *branches, size_t context, size_t track) {
    return tracks_view(branches->sites[context].tracks, track);
}

static size_t count_at(const struct branches *branches, size_t context) {
    return tracks_count(branches->sites[context].tracks);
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

/* The member that is this optimum, or NO_TRACK. */
static size_t owner_of(const struct branches *branches, size_t context,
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

void branches_count_exploration(struct branches *branches, size_t context) {
    struct site *sites = branches->sites;
    size_t *references[] = {&sites[branches->graph.nodes[context].map].reference,
                            &branches->reference};
    sites[context].n_explored++;
    for (size_t i = 0; i < LENGTH(references); i++)
        if (sites[context].n_explored > sites[*references[i]].n_explored)
            *references[i] = context;
}

struct track_scale branches_scale(const struct branches *branches, size_t context) {
    size_t reference = branches->sites[branches->graph.nodes[context].map].reference;
    if (!branches->sites[reference].n_explored)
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

/* A branch that is wanted anywhere is followed everywhere, as it may be the best elsewhere. */
static bool is_wanted(struct branches *branches, size_t branch, size_t context) {
    struct branch *own = &branches->all[branch];
    if (own->kept || is_admitted_in(branches, branch, own->home))
        return true;
    if (!is_admitted_in(branches, branch, context))
        return false;
    own->home = context;
    return true;
}

static size_t count_flat(const struct branches *branches, size_t context) {
    size_t count = 0;
    for (size_t b = 0; b < branches->count; b++)
        count += branches->all[b].flat && branches->all[b].heir == b &&
                 graph_same_map(&branches->graph, context, branches->all[b].home);
    return count;
}

static size_t add_branch(struct branches *branches, size_t context, const struct optimum *optimum) {
    bool flat = optimum->flat;
    bool spare = flat && count_flat(branches, context) > 0 &&
                 !branches_beaten_by(branches, context, optimum);
    RESERVE(branches->all, branches->capacity, branches->count + 1);
    branches->all[branches->count] =
        (struct branch){.heir = branches->count, .home = context, .flat = flat, .spare = spare};
    return branches->count++;
}

static struct entry *add_entry(struct branches *branches, size_t context, size_t track) {
    struct site *site = &branches->sites[context];
    RESERVE(site->entries, site->capacity, track + 1);
    branches->n_busy++;
    site->entries[track] =
        (struct entry){NO_BRANCH, NO_BRANCH, {context, track, context}, 0, true, false};
    return &site->entries[track];
}

bool branches_found(struct branches *branches, size_t context, const struct optimum *optimum,
                    bool impatient) {
    size_t owner = owner_of(branches, context, optimum);
    if (owner != NO_TRACK) {
        branches->all[branches_of(branches, context, owner)].flat |= optimum->flat;
        return false;
    }
    if (branches_know(branches, context, optimum))
        return false;
    if (optimum->flat && count_flat(branches, context) >= MOST_FLAT &&
        !branches_beaten_by(branches, context, optimum))
        return false;
    size_t track = tracks_adopt(branches->sites[context].tracks, optimum, impatient);
    if (track == NO_TRACK)
        return false;
    struct entry *entry = add_entry(branches, context, track);
    entry->branch = add_branch(branches, context, optimum);
    return true;
}

size_t branches_restore(struct branches *branches, size_t context, const struct optimum *optimum,
                        size_t branch) {
    for (size_t track = 0; track < count_at(branches, context); track++)
        if (view_at(branches, context, track).optimum.row == optimum->row)
            return branch;
    if (branch == NO_BRANCH || branches_member(branches, branch, context) != NO_TRACK ||
        !graph_same_map(&branches->graph, context, branches->all[branch].home))
        branch = add_branch(branches, context, optimum);
    branches->all[branch].kept = branches->sites[context].restored = true;
    add_entry(branches, context, tracks_restore(branches->sites[context].tracks, optimum))->branch =
        branch;
    return branch;
}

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

/* A branch tries a context once, and again from other sides if its track there got stuck. */
static bool is_open(const struct branches *branches, size_t branch, size_t context) {
    size_t tries = 0;
    for (size_t track = 0; track < count_at(branches, context); track++) {
        const struct entry *entry = entry_at(branches, context, track);
        if (heir_of(branches, entry->tried) != branch && heir_of(branches, entry->branch) != branch)
            continue;
        if (entry->pending || view_at(branches, context, track).sound ||
            (branches->all[branch].flat && view_at(branches, context, track).optimum.row != NO_ROW))
            return false;
        tries++;
    }
    return tries < MOST_TRIES;
}

/* The surprise up to which a lead's track is taken to stay on its branch. */
static double leash_of(const struct branches *branches, size_t branch, struct lead lead) {
    const struct branch *own = &branches->all[branch];
    return own->flat ? INFINITY
                     : fmin(fmax(harmless_surprise * sqrt((double)branches->dim), own->trust),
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

static void follow(struct branches *branches, size_t branch, struct lead lead, bool spare) {
    struct known_entries known;
    double *guess = NEW(double, branches->dim);
    gather_known(branches, branch, lead, &known);
    predictor_guess(&branches->graph, &known, lead.target, branches->dim,
                    branches->all[branch].flat, guess);
    uint32_t sweeps =
        lead.context == lead.target ? entry_at(branches, lead.context, lead.track)->sweeps + 1 : 0;
    double leash = leash_of(branches, branch, lead);
    double radius = isinf(leash) ? flat_radius * sqrt((double)branches->dim)
                                 : fmax(radius_share * leash, widest_reach);
    struct lead model = nearest_model(branches, branch, &known, lead);
    size_t track = tracks_follow(
        branches->sites[lead.target].tracks,
        &(struct track_lead){guess, radius, leash,
                             sweeps ? 0
                                    : fmin(widest_reach * sqrt((double)branches->dim),
                                           reach_share * isolation_of(branches, lead)),
                             branches->sites[model.context].tracks, model.track,
                             isinf(leash) ? sweep_effort : 0});
    *add_entry(branches, lead.target, track) =
        (struct entry){NO_BRANCH, branch, lead, sweeps, true, spare};
    free(guess);
}

static bool is_due_for_sweep(const struct branches *branches, size_t context, size_t track) {
    return branches->all[branches_of(branches, context, track)].flat &&
           !branches->sites[context].restored &&
           entry_at(branches, context, track)->sweeps < SWEEPS;
}

static bool start_lead(struct branches *branches, enum queue_kind kind, struct lead lead) {
    size_t branch = branches_of(branches, lead.context, lead.track);
    bool polishes = lead.target == lead.context;
    if (branch != NO_BRANCH && polishes && is_due_for_sweep(branches, lead.context, lead.track)) {
        follow(branches, branch, lead, true);
        return true;
    }
    if (branch == NO_BRANCH ||
        (polishes ? view_at(branches, lead.context, lead.track).state != TRACK_CLOSE
                  : !is_open(branches, branch, lead.target)))
        return false;
    if (branches->all[branch].flat &&
        !graph_same_map(&branches->graph, lead.context, lead.target) &&
        count_flat(branches, lead.target) > 0)
        return false;
    if (kind != QUEUE_RETURN && !is_wanted(branches, branch, lead.context)) {
        push(branches, QUEUE_PARKED, lead);
        return false;
    }
    branches->n_busy += polishes;
    if (polishes)
        tracks_polish(branches->sites[lead.context].tracks, lead.track);
    else
        follow(branches, branch, lead, kind == QUEUE_SPARE);
    return true;
}

size_t branches_start(struct branches *branches, enum queue_kind kind) {
    struct lead_queue *queue = &branches->queues[kind];
    while (branches_have(branches, kind)) {
        struct lead lead = queue->items[queue->first++];
        if (start_lead(branches, kind, lead))
            return lead.target;
    }
    return branches->graph.count;
}

void branches_unpark(struct branches *branches) {
    struct lead_queue *parked = &branches->queues[QUEUE_PARKED];
    while (branches_have(branches, QUEUE_PARKED)) {
        struct lead lead = parked->items[parked->first++];
        push(branches, lead.target == lead.context ? QUEUE_POLISH : QUEUE_FOLLOW, lead);
    }
}

/* Only a branch's first member leads to other maps, which have branches of their own. */
static void spread(struct branches *branches, size_t context, size_t track, bool first) {
    const struct graph_node *node = &branches->graph.nodes[context];
    struct track_view view = view_at(branches, context, track);
    const struct branch *branch = &branches->all[branches_of(branches, context, track)];
    bool spare = (!view.sound && !branch->flat) || branch->spare;
    for (size_t n = 0; n < node->n_neighbours; n++) {
        size_t target = node->neighbours[n];
        bool known = branches->sites[context].restored && branches->sites[target].restored;
        if ((first && !known) || graph_same_map(&branches->graph, context, target))
            push(branches,
                 known                                        ? QUEUE_PARKED
                 : (spare && !first) || (spare && view.sound) ? QUEUE_SPARE
                                                              : QUEUE_FOLLOW,
                 (struct lead){context, track, target});
    }
    if (is_due_for_sweep(branches, context, track))
        push(branches, spare ? QUEUE_SPARE : QUEUE_SMOOTH, (struct lead){context, track, context});
    else if (view.state == TRACK_CLOSE)
        push(branches, spare ? QUEUE_SPARE : QUEUE_POLISH, (struct lead){context, track, context});
}

/* Whether the branch has been followed from this context, and has ended at the lead's track. */
static bool leads_back(const struct branches *branches, size_t branch, struct lead lead) {
    int32_t cluster = view_at(branches, lead.context, lead.track).optimum.cluster;
    for (size_t track = 0; track < count_at(branches, lead.context); track++)
        if (heir_of(branches, entry_at(branches, lead.context, track)->tried) == branch &&
            view_at(branches, lead.context, track).optimum.cluster == cluster)
            return true;
    return false;
}

static void unite(struct branches *branches, size_t first, size_t second, double surprise) {
    for (size_t context = 0; context < branches->graph.count; context++)
        if (branches_member(branches, first, context) != NO_TRACK &&
            branches_member(branches, second, context) != NO_TRACK)
            return;
    struct branch *older = &branches->all[first < second ? first : second];
    struct branch *newer = &branches->all[first < second ? second : first];
    newer->heir = older->heir;
    older->trust = fmax(fmax(older->trust, newer->trust), trust_growth * surprise);
    older->kept |= newer->kept;
    branches->links++;
}

static bool is_better(struct track_view view, struct track_view rival) {
    double gain = view.optimum.reward - rival.optimum.reward;
    return gain > (view.sound && !rival.sound ? -branches_tie(&view.optimum, &rival.optimum) : 0);
}

/* A track that was tried again replaces a worse one. */
static bool join(struct branches *branches, size_t branch, size_t context, size_t track) {
    size_t rival = branches_member(branches, branch, context);
    if (rival != NO_TRACK &&
        !is_better(view_at(branches, context, track), view_at(branches, context, rival)))
        return false;
    if (rival != NO_TRACK)
        entry_at(branches, context, rival)->branch = NO_BRANCH;
    entry_at(branches, context, track)->branch = branch;
    return true;
}

static void arrive(struct branches *branches, size_t context, size_t track) {
    struct entry *entry = entry_at(branches, context, track);
    struct track_view view = view_at(branches, context, track);
    size_t branch = heir_of(branches, entry->tried);
    size_t owner = owner_of(branches, context, &view.optimum);
    bool same_map = graph_same_map(&branches->graph, entry->lead.context, context);
    bool expected = same_map && view.surprise <= leash_of(branches, branch, entry->lead);
    if (entry->lead.context == context) {
        struct entry *old = entry_at(branches, context, entry->lead.track);
        owner = owner == entry->lead.track ? NO_TRACK : owner;
        bool replaces = owner == NO_TRACK &&
                        (view.sound || !view_at(branches, context, entry->lead.track).sound ||
                         entry->sweeps <= FORCED_SWEEPS);
        old->sweeps = entry->sweeps;
        if (replaces) {
            entry->branch = branch;
            old->branch = NO_BRANCH;
        }
        spread(branches, context, replaces ? track : entry->lead.track, false);
    } else if (owner != NO_TRACK) {
        size_t other = branches_of(branches, context, owner);
        if (view.sound && !view_at(branches, context, owner).sound &&
            join(branches, other, context, track))
            spread(branches, context, track, false);
        if (other != branch && same_map && (expected || leads_back(branches, other, entry->lead)))
            unite(branches, branch, other, view.surprise);
    } else if (expected) {
        branches->links += view.sound;
        if (join(branches, branch, context, track))
            spread(branches, context, track, false);
    } else {
        branches->links += !same_map && view.sound &&
                           branches_admit(branches, context, &view.optimum) &&
                           view.surprise < harmless_surprise * sqrt((double)branches->dim);
        view.optimum.flat = branches->all[branch].flat;
        entry->branch = add_branch(branches, context, &view.optimum);
        if (same_map)
            push(branches, QUEUE_RETURN, (struct lead){context, track, entry->lead.context});
        spread(branches, context, track, !same_map);
    }
}

bool branches_collect(struct branches *branches, size_t context) {
    bool any = false;
    for (size_t track; (track = tracks_take_ended(branches->sites[context].tracks)) != NO_TRACK;) {
        struct entry *entry = entry_at(branches, context, track);
        bool first_end = entry->pending && view_at(branches, context, track).state != TRACK_LOST;
        branches->arrivals += entry->pending && entry->tried != NO_BRANCH;
        entry->pending = false;
        branches->n_busy--;
        branches->n_ended++;
        any = true;
        if (first_end && entry->tried == NO_BRANCH)
            spread(branches, context, track, true);
        else if (first_end)
            arrive(branches, context, track);
    }
    return any;
}

static void transfer_lead(const struct branches *branches, struct lead *lead, struct codec *codec) {
    codec_index(codec, &lead->context, branches->graph.count);
    codec_index(codec, &lead->track, count_at(branches, lead->context));
    codec_index(codec, &lead->target, branches->graph.count);
}

static void transfer_site(struct branches *branches, size_t context, struct codec *codec) {
    codec_flag(codec, &branches->sites[context].restored);
    for (size_t track = 0; track < count_at(branches, context); track++) {
        struct entry *entry = codec->loading ? add_entry(branches, context, track)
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
