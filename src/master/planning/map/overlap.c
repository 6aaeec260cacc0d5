#include "master/planning/map/overlap.h"

#include "common/base/linalg.h"
#include "master/planning/map/entries.h"
#include "master/planning/map/leads.h"

bool overlap_applies(const struct space *space) {
    for (size_t i = 0; i < space->n_values; i++)
        if (space->parameters[i].free && space->parameters[i].labels)
            return true;
    return false;
}

bool overlap_same_texts(const struct space *space, const double *point, const double *other) {
    for (size_t i = 0, axis = 0; i < space->n_values; axis += space->parameters[i++].free)
        if (space->parameters[i].free && space->parameters[i].labels && point[axis] != other[axis])
            return false;
    return true;
}

/* NO_ROW unless the track has followed the branch within its map, and changed a text. */
static size_t row_left_behind(const struct branches *branches, size_t branch, size_t context,
                              size_t track) {
    struct lead lead = entry_at(branches, context, track)->lead;
    if (!has_followed(branches, branch, context, track))
        return NO_ROW;
    const double *texts = view_at(branches, lead.context, lead.track).point;
    struct track_view view = view_at(branches, context, track);
    if (!view.point || view.first_row == NO_ROW ||
        overlap_same_texts(branches->space, texts, view.point))
        return NO_ROW;
    const struct history *history = branches->sites[context].history;
    double reach = branches->all[branch].flat ? leads_harmless_surprise(branches)
                                              : leads_leash(branches, branch, lead);
    const double *first = history_point(history, view.first_row);
    size_t best = NO_ROW;
    for (size_t row = 0; row < history->count; row++) {
        const double *point = history_point(history, row);
        if (!isnan(history->rewards[row]) && history->violations[row] == 0 &&
            (best == NO_ROW || history->rewards[row] > history->rewards[best]) &&
            overlap_same_texts(branches->space, texts, point) &&
            vector_distance2(branches->dim, point, first) <= reach * reach)
            best = row;
    }
    return best;
}

/* The first track that gives the branch such an entry, or NO_TRACK. */
static size_t find_track(const struct branches *branches, size_t branch, size_t context,
                         size_t *row) {
    if (!overlap_applies(branches->space) || branches_member(branches, branch, context) != NO_TRACK)
        return NO_TRACK;
    for (size_t track = 0; track < count_at(branches, context); track++)
        if ((*row = row_left_behind(branches, branch, context, track)) != NO_ROW)
            return track;
    return NO_TRACK;
}

size_t overlap_branch(const struct branches *branches, size_t context, size_t track) {
    size_t branch = heir_of(branches, entry_at(branches, context, track)->tried), row = NO_ROW;
    return branch != NO_BRANCH && find_track(branches, branch, context, &row) == track ? branch
                                                                                       : NO_BRANCH;
}

struct optimum overlap_entry(const struct branches *branches, size_t branch, size_t context) {
    size_t row = NO_ROW, track = branches_member(branches, branch, context);
    if (track != NO_TRACK)
        return view_at(branches, context, track).optimum;
    track = find_track(branches, branch, context, &row);
    if (track == NO_TRACK)
        return (struct optimum){.row = NO_ROW, .cluster = NO_CLUSTER};
    return (struct optimum){.row = row,
                            .reward = branches->sites[context].history->rewards[row],
                            .repeats = 1,
                            .cluster = NO_CLUSTER,
                            .tolerance = view_at(branches, context, track).optimum.tolerance};
}
