/* What branches.c shares with leads.c and arrivals.c, which alone change the branches besides. */
#pragma once

#include "master/planning/map/branches.h"

static inline size_t heir_of(const struct branches *branches, size_t branch) {
    while (branch != NO_BRANCH && branches->all[branch].heir != branch)
        branch = branches->all[branch].heir;
    return branch;
}

static inline struct entry *entry_at(const struct branches *branches, size_t context,
                                     size_t track) {
    return &branches->sites[context].entries[track];
}

static inline struct track_view view_at(const struct branches *branches, size_t context,
                                        size_t track) {
    return tracks_view(branches->sites[context].tracks, track);
}

static inline size_t count_at(const struct branches *branches, size_t context) {
    return tracks_count(branches->sites[context].tracks);
}

/* Whether the track has ended, and was led there by a member of the branch in the same map. */
static inline bool has_followed(const struct branches *branches, size_t branch, size_t context,
                                size_t track) {
    const struct entry *entry = entry_at(branches, context, track);
    return !entry->pending && heir_of(branches, entry->tried) == branch &&
           graph_same_map(&branches->graph, entry->lead.context, context) &&
           branches_of(branches, entry->lead.context, entry->lead.track) == branch;
}

size_t branches_add(struct branches *branches, size_t context, const struct optimum *optimum);
/* For the track that the context's search has just made. */
struct entry *branches_add_entry(struct branches *branches, size_t context, size_t track);
void branches_push(struct branches *branches, enum queue_kind kind, struct lead lead);
/* The member that is this optimum, or NO_TRACK. */
size_t branches_owner(const struct branches *branches, size_t context,
                      const struct optimum *optimum);
/* Whether `within` admits the branch in this context or in its home. It is then followed
 * everywhere, as it may be the best elsewhere. */
bool branches_want(struct branches *branches, size_t branch, size_t context);
/* In the context's map. */
size_t branches_count_flat(const struct branches *branches, size_t context);
