/* The parameters at an operating point. */
#pragma once

#include "common/policy/lookup/repair.h"

/* An extrapolation continues the slope of this last share of the variables' ranges. */
static const double lookup_slope_span = 0.1;

/* NULL if there is none. */
static inline const struct lookup_map *lookup_find_map(const struct lookup_table *table,
                                                       const double *place) {
    for (const struct lookup_map *map = table->maps; map < table->maps + table->n_maps; map++) {
        bool same = true;
        for (size_t k = 0; k < table->n_variables; k++)
            same = same && (!table->variables[k].separates || place[k] == map->levels[k].values[0]);
        if (same)
            return map;
    }
    return NULL;
}

/* The interpolated cost and tolerance. False unless every context of the stencil has the branch. */
static inline bool lookup_cost(const struct lookup_stencil *stencil, int branch, double *cost,
                               double *tolerance) {
    *cost = *tolerance = 0;
    for (size_t i = 0; i < stencil->count; i++) {
        const struct lookup_entry *entry = lookup_find_entry(stencil->contexts[i], branch);
        if (!entry)
            return false;
        *cost += stencil->weights[i] * entry->cost;
        *tolerance += stencil->weights[i] * entry->tolerance;
    }
    return true;
}

static inline bool lookup_covers(const struct lookup_stencil *stencil, int branch) {
    double cost, tolerance;
    return lookup_cost(stencil, branch, &cost, &tolerance);
}

/* Whether a check among these contexts speaks for the stencil's place. A grid is checked within its
 * cells, and scattered contexts on the edges of theirs, so either may be a part of the other. */
static inline bool lookup_concerns(const struct lookup_stencil *stencil, size_t count,
                                   const struct lookup_context *const *contexts) {
    size_t shared = 0;
    for (size_t i = 0; i < stencil->count; i++)
        for (size_t k = 0; k < count; k++)
            shared += stencil->contexts[i] == contexts[k];
    return stencil->count > 1 && (shared == stencil->count || shared == count);
}

static inline bool lookup_is_breached(const struct lookup_table *table,
                                      const struct lookup_stencil *stencil, int branch) {
    for (size_t i = 0; table && i < table->n_breaches; i++)
        if (table->breaches[i].branch == branch &&
            lookup_concerns(stencil, table->breaches[i].count, table->breaches[i].contexts))
            return true;
    return false;
}

/* The lowest-numbered of the branches that tie for the least cost, so that rounding does not make
 * the answer jump between equally good ones. 0 if no branch covers the stencil. With a
 * table, those that it has a breach for there do not count. */
static inline int lookup_best_branch(const struct lookup_table *table,
                                     const struct lookup_stencil *stencil) {
    const struct lookup_context *first = stencil->contexts[0];
    double cost, tolerance, least = INFINITY, its_tolerance = 0;
    for (size_t e = 0; e < first->n_entries; e++)
        if (lookup_cost(stencil, first->entries[e].branch, &cost, &tolerance) && cost < least &&
            !lookup_is_breached(table, stencil, first->entries[e].branch)) {
            least = cost;
            its_tolerance = tolerance;
        }
    int best = 0;
    for (size_t e = 0; e < first->n_entries; e++) {
        int branch = first->entries[e].branch;
        if (lookup_cost(stencil, branch, &cost, &tolerance) &&
            cost <= least + fmax(tolerance, its_tolerance) && (!best || branch < best) &&
            !lookup_is_breached(table, stencil, branch))
            best = branch;
    }
    return best;
}

static inline int lookup_best_at(const struct lookup_context *context) {
    struct lookup_stencil stencil;
    stencil.count = 0;
    lookup_add_corner(&stencil, context, 1);
    return lookup_best_branch(NULL, &stencil);
}

/* It starts from the heaviest entry, so an entry and a constant column come out exactly. */
static inline double lookup_blend(const struct lookup_table *table,
                                  const struct lookup_stencil *stencil, int branch, size_t j) {
    const struct lookup_axis *axis = &table->axes[j];
    double first = lookup_find_entry(stencil->contexts[0], branch)->point[j], shift = 0;
    for (size_t i = 1; i < stencil->count && !axis->text; i++) {
        double other = lookup_find_entry(stencil->contexts[i], branch)->point[j];
        shift += stencil->weights[i] * lookup_distance(axis, first, other);
    }
    return lookup_clamp(lookup_move(axis, first, shift), axis->min, axis->max);
}

/* The stencil of the branch's nearest point to the place. */
static inline void lookup_approach(const struct lookup_table *table, const struct lookup_map *map,
                                   const double *place, int branch,
                                   struct lookup_stencil *stencil) {
    lookup_surround(table, map, place, stencil);
    if (!lookup_covers(stencil, branch))
        lookup_scatter(table, map, place, branch, stencil);
}

/* Carries the blend at the branch's edge on to the place, in a straight line. */
static inline void lookup_extend(const struct lookup_table *table, const struct lookup_map *map,
                                 const double *place, int branch, const struct lookup_stencil *edge,
                                 double *blend) {
    double inner[LOOKUP_MAX_VARIABLES], squares = 0;
    for (size_t k = 0; k < table->n_variables; k++)
        squares += pow(lookup_offset(map, k, lookup_reached(edge, k), place[k]), 2);
    double spans = sqrt(squares) / lookup_slope_span;
    if (!(spans > 0))
        return;
    for (size_t k = 0; k < table->n_variables; k++)
        inner[k] = lookup_reached(edge, k) + (lookup_reached(edge, k) - place[k]) / spans;
    struct lookup_stencil stencil;
    lookup_approach(table, map, inner, branch, &stencil);
    for (size_t j = 0; j < table->n_axes; j++) {
        const struct lookup_axis *axis = &table->axes[j];
        double rise = lookup_distance(axis, lookup_blend(table, &stencil, branch, j), blend[j]);
        if (!axis->text)
            blend[j] =
                lookup_clamp(lookup_move(axis, blend[j], spans * rise), axis->min, axis->max);
    }
}

/* For an extrapolation where no branch covers the place: the best at the nearest entry. */
static inline int lookup_nearest_branch(const struct lookup_table *table,
                                        const struct lookup_map *map, const double *place) {
    size_t nearest = lookup_nearest(table, map, place, 0);
    return nearest < map->n_contexts ? lookup_best_at(&map->contexts[nearest]) : 0;
}

/* Sets the searched parameters among the values, from the variables among them. A branch of 0 asks
 * for the best, and is replaced by it. The stencil is empty only if there is no map. */
static inline enum lookup_status lookup_query(const struct lookup_table *table, double *values,
                                              int *branch, bool extrapolate,
                                              struct lookup_stencil *stencil) {
    double place[LOOKUP_MAX_VARIABLES] = {0}, blend[LOOKUP_MAX_AXES] = {0}, point[LOOKUP_MAX_AXES];
    stencil->count = 0;
    for (size_t k = 0; k < table->n_variables; k++)
        if (!isfinite(place[k] = values[table->variables[k].value]))
            return LOOKUP_NO_MAP;
    const struct lookup_map *map = lookup_find_map(table, place);
    if (!map)
        return LOOKUP_NO_MAP;
    lookup_surround(table, map, place, stencil);
    if (!extrapolate && lookup_falls_short(table, map, stencil, place))
        return LOOKUP_OUTSIDE;
    if (!*branch)
        *branch = lookup_best_branch(table, stencil);
    if (!*branch)
        *branch = lookup_best_branch(NULL, stencil);
    if (!*branch && extrapolate)
        *branch = lookup_nearest_branch(table, map, place);
    if (!lookup_covers(stencil, *branch)) {
        if (!extrapolate || lookup_nearest(table, map, place, *branch) == map->n_contexts)
            return LOOKUP_NO_BRANCH;
        lookup_scatter(table, map, place, *branch, stencil);
    }
    for (size_t j = 0; j < table->n_axes; j++)
        blend[j] = lookup_blend(table, stencil, *branch, j);
    if (lookup_falls_short(table, map, stencil, place))
        lookup_extend(table, map, place, *branch, stencil, blend);

    /* Where no repair of the blend succeeds, one of the entries themselves may do. */
    struct lookup_repair repair = {table, stencil, point, values};
    bool allowed = lookup_settle(&repair, blend);
    for (size_t i = 0; !allowed && i < stencil->count; i++)
        allowed = lookup_settle(&repair, lookup_find_entry(stencil->contexts[i], *branch)->point);
    lookup_expand(table, point, values);
    return allowed ? LOOKUP_OK : LOOKUP_NOT_ALLOWED;
}
