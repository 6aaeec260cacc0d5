#include "master/planning/map/arrivals.h"

#include "common/base/linalg.h"
#include "master/planning/map/entries.h"
#include "master/planning/map/leads.h"
#include "master/planning/map/overlap.h"

/* Once a surprise has proved harmless, so is one this many times as large. */
static const double trust_growth = 1.5;
/* A guess has foreseen an optimum if it misses by less than this share of the way there. */
static const double foreseen_share = 0.5;

/* Whether an earlier run has done all that a lead between these contexts would do. It has linked
 * nothing across its maps, and its entries beyond a change of text are not restored. */
static bool was_tried(const struct branches *branches, size_t context, size_t target) {
    const struct site *from = &branches->sites[context], *to = &branches->sites[target];
    return from->restored && to->restored &&
           (!graph_same_map(&branches->graph, context, target) ||
            (from->old_map == to->old_map && !overlap_applies(branches->space)));
}

/* Only a branch's first member leads to other maps, which have branches of their own. */
static void spread(struct branches *branches, size_t context, size_t track, bool first) {
    size_t index = branches_of(branches, context, track);
    if (index == NO_BRANCH)
        return;
    const struct graph_node *node = &branches->graph.nodes[context];
    const struct branch *branch = &branches->all[index];
    struct track_view view = view_at(branches, context, track);
    bool stuck = !view.sound && !branch->flat, spare = stuck || branch->spare;
    enum queue_kind kind = branch->spare || (stuck && !first) ? QUEUE_SPARE : QUEUE_FOLLOW;
    for (const size_t *target = node->neighbours; target < node->neighbours + node->n_neighbours;
         target++) {
        bool tried = was_tried(branches, context, *target);
        if ((first && !tried) || graph_same_map(&branches->graph, context, *target))
            branches_push(branches, tried ? QUEUE_PARKED : kind,
                          (struct lead){context, track, *target});
    }
    if (leads_sweep_is_due(branches, context, track) || view.state == TRACK_CLOSE)
        branches_push(branches,
                      spare          ? QUEUE_SPARE
                      : branch->flat ? QUEUE_SMOOTH
                                     : QUEUE_POLISH,
                      (struct lead){context, track, context});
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
    if (newer->number && (!older->number || newer->number < older->number))
        older->number = newer->number;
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

/* The sweep's track if it is forced in, has fitted, or beats a member that has not. After the last
 * sweep, the tracks of earlier ones may beat such a member too. */
static size_t choose_member(const struct branches *branches, size_t context, size_t track) {
    const struct entry *entry = entry_at(branches, context, track);
    size_t branch = heir_of(branches, entry->tried), chosen = entry->lead.track;
    for (size_t other = 0; other <= track; other++) {
        struct track_view view = view_at(branches, context, other),
                          rival = view_at(branches, context, chosen);
        size_t owner = branches_owner(branches, context, &view.optimum);
        bool forced = entry->sweeps <= FORCED_SWEEPS;
        if (view.state == TRACK_LOST || view.state == TRACK_BUSY || (forced && other != track) ||
            heir_of(branches, entry_at(branches, context, other)->tried) != branch ||
            (owner != NO_TRACK && owner != entry->lead.track))
            continue;
        if (forced || (view.sound && other == track) ||
            (!rival.sound && (other == track || entry->sweeps == MOST_SWEEPS) &&
             is_better(view, rival)))
            chosen = other;
    }
    return chosen;
}

static void end_sweep(struct branches *branches, size_t context, size_t track) {
    const struct entry *entry = entry_at(branches, context, track);
    struct entry *old = entry_at(branches, context, entry->lead.track);
    size_t chosen = choose_member(branches, context, track), branch = old->branch;
    old->tried = entry->tried;
    old->branch = NO_BRANCH;
    entry_at(branches, context, chosen)->branch = branch;
    entry_at(branches, context, chosen)->sweeps = entry->sweeps;
    spread(branches, context, chosen, false);
}

/* Whether the guess was near in itself, or beside the way from where the lead began. */
static bool was_foreseen(const struct branches *branches, struct lead lead,
                         struct track_view view) {
    double way2 = vector_distance2(branches->dim, view.estimate,
                                   view_at(branches, lead.context, lead.track).estimate);
    return view.surprise < fmax(leads_harmless_surprise(branches), foreseen_share * sqrt(way2));
}

/* A table has nothing between two texts. */
static bool keeps_texts(const struct branches *branches, struct lead lead, const double *point) {
    const double *before = view_at(branches, lead.context, lead.track).point;
    return !before || overlap_same_texts(branches->space, before, point);
}

static void arrive(struct branches *branches, size_t context, size_t track) {
    struct entry *entry = entry_at(branches, context, track);
    struct track_view view = view_at(branches, context, track);
    size_t branch = heir_of(branches, entry->tried),
           owner = branches_owner(branches, context, &view.optimum);
    bool same_map = graph_same_map(&branches->graph, entry->lead.context, context);
    bool may_join = same_map && keeps_texts(branches, entry->lead, view.point);
    bool expected = may_join && view.surprise <= leads_leash(branches, branch, entry->lead);
    branches->links += branches->all[branch].flat || was_foreseen(branches, entry->lead, view);
    if (owner != NO_TRACK) {
        size_t other = branches_of(branches, context, owner);
        if (view.sound && !view_at(branches, context, owner).sound &&
            join(branches, other, context, track))
            spread(branches, context, track, false);
        if (other != branch && may_join && (expected || leads_back(branches, other, entry->lead)))
            unite(branches, branch, other, view.surprise);
    } else if (expected) {
        if (join(branches, branch, context, track))
            spread(branches, context, track, false);
    } else {
        view.optimum.flat = branches->all[branch].flat;
        entry->branch = branches_add(branches, context, &view.optimum);
        if (may_join)
            branches_push(branches, QUEUE_RETURN,
                          (struct lead){context, track, entry->lead.context});
        spread(branches, context, track, !same_map);
    }
}

/* The other branch whose member a track has reached, or NO_BRANCH. */
static size_t branch_met(const struct branches *branches, size_t context, size_t track) {
    struct optimum optimum = view_at(branches, context, track).optimum;
    size_t owner = branches_owner(branches, context, &optimum);
    return owner == NO_TRACK ? NO_BRANCH : branches_of(branches, context, owner);
}

/* Unites the branch with any that it leads to and that leads back, if nothing parts them now. */
static void link_again(struct branches *branches, size_t branch) {
    for (size_t context = 0; context < branches->graph.count; context++)
        for (size_t track = 0; track < count_at(branches, context); track++) {
            struct lead lead = entry_at(branches, context, track)->lead;
            branch = heir_of(branches, branch);
            if (!has_followed(branches, branch, context, track))
                continue;
            size_t other = branch_met(branches, context, track);
            if (other != NO_BRANCH && other != branch && leads_back(branches, other, lead) &&
                keeps_texts(branches, lead, view_at(branches, context, track).point))
                unite(branches, branch, other, 0);
        }
}

/* A member that had stopped on a saddle, as beyond a fork, may slide to another branch's optimum.
 * It then was none of its own branch. */
static void end_polish(struct branches *branches, size_t context, size_t track) {
    struct entry *entry = entry_at(branches, context, track);
    size_t branch = branches_of(branches, context, track);
    if (branch == NO_BRANCH || branches->all[branch].flat || entry->tried == NO_BRANCH)
        return;
    entry->branch = NO_BRANCH;
    if (branch_met(branches, context, track) == NO_BRANCH)
        entry->branch = branch;
    else
        link_again(branches, branch);
}

bool arrivals_collect(struct branches *branches, size_t context) {
    size_t before = branches->n_ended;
    for (size_t track; (track = tracks_take_ended(branches->sites[context].tracks)) != NO_TRACK;) {
        struct entry *entry = entry_at(branches, context, track);
        bool polished = !entry->pending;
        entry->pending = false;
        branches->n_busy--;
        branches->n_ended++;
        if (polished) {
            end_polish(branches, context, track);
        } else if (entry->tried == NO_BRANCH) {
            spread(branches, context, track, true);
        } else if (entry->lead.context == context) {
            end_sweep(branches, context, track);
        } else {
            branches->arrivals++;
            if (view_at(branches, context, track).state != TRACK_LOST)
                arrive(branches, context, track);
        }
    }
    return branches->n_ended > before;
}
