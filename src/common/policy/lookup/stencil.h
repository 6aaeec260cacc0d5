/* Which contexts surround an operating point, and their weights. The weights are positive, add up
 * to 1 and reproduce whatever is linear in the variables. So a blend keeps every bound and every
 * linear constraint that the entries meet. */
#pragma once

#include "common/policy/lookup/table.h"

/* A share of a variable's range that is put down to rounding. */
static const double lookup_rounding = 1e-9;
/* The price of missing the operating point by one range, far above any squared distance. */
static const double lookup_miss_price = 1e5;
/* Decides between equally good triangulations, in the same way for every operating point. */
static const double lookup_tie_break = 1e-9;
static const double lookup_price_rounding = 1e-13, lookup_least_pivot = 1e-11;
enum { LOOKUP_MAX_PIVOTS = 1000 };

struct lookup_stencil {
    size_t count; /* heaviest first */
    const struct lookup_context *contexts[LOOKUP_MAX_CORNERS];
    double weights[LOOKUP_MAX_CORNERS];
};

static inline double lookup_range(const struct lookup_levels *levels) {
    return levels->values[levels->count - 1] - levels->values[0];
}

/* The difference along one variable, in ranges. It is 0 for a variable that the map keeps fixed. */
static inline double lookup_offset(const struct lookup_map *map, size_t k, double from, double to) {
    return map->levels[k].count > 1 ? (to - from) / lookup_range(&map->levels[k]) : 0;
}

static inline void lookup_add_corner(struct lookup_stencil *stencil,
                                     const struct lookup_context *context, double weight) {
    size_t i = stencil->count++;
    for (; i > 0 && stencil->weights[i - 1] < weight; i--) {
        stencil->contexts[i] = stencil->contexts[i - 1];
        stencil->weights[i] = stencil->weights[i - 1];
    }
    stencil->contexts[i] = context;
    stencil->weights[i] = weight;
}

/* Multilinear weights, of a grid's nearest point to the place. */
static inline void lookup_grid_corners(const struct lookup_table *table,
                                       const struct lookup_map *map, const double *place,
                                       struct lookup_stencil *stencil) {
    /* Of each variable that lies between two levels: the upper one's share, and how far on it is.
     */
    double shares[LOOKUP_MAX_VARIABLES] = {0};
    size_t strides[LOOKUP_MAX_VARIABLES] = {0}, n_between = 0, lowest = 0, stride = map->n_contexts;
    for (size_t k = 0; k < table->n_variables; k++) {
        const double *levels = map->levels[k].values;
        size_t count = map->levels[k].count, low = 0;
        while (low + 2 < count && levels[low + 1] <= place[k])
            low++;
        double share = count > 1 ? (place[k] - levels[low]) / (levels[low + 1] - levels[low]) : 0;
        stride /= count;
        lowest += (share > 1 - lookup_rounding ? low + 1 : low) * stride;
        if (share >= lookup_rounding && share <= 1 - lookup_rounding) {
            shares[n_between] = share;
            strides[n_between++] = stride;
        }
    }
    for (size_t corner = 0; corner < (size_t)1 << n_between; corner++) {
        size_t index = lowest;
        double weight = 1;
        for (size_t k = 0; k < n_between; k++) {
            bool upper = (corner >> k) & 1;
            index += upper ? strides[k] : 0;
            weight *= upper ? shares[k] : 1 - shares[k];
        }
        lookup_add_corner(stencil, &map->contexts[index], weight);
    }
}

/* Scattered contexts get barycentric weights in their Delaunay simplex. With offsets p_i from the
 * place, those solve the linear programme (Fukuda, Polyhedral Computation FAQ, "Delaunay cell")
 *
 *     minimise  sum w_i |p_i|^2 + price * |miss|_1   where  sum w_i p_i = miss,  sum w_i = 1,  w >=
 * 0
 *
 * which needs no stored triangulation, and also serves contexts that lie in a line or plane. Its
 * columns are the contexts, and then a positive and a negative miss for each variable. */
struct lookup_simplex {
    const struct lookup_map *map;
    const double *place;
    size_t n; /* variables; the last of the n + 1 rows is the sum of the weights */
    size_t basis[LOOKUP_MAX_VARIABLES + 1];
    double costs[LOOKUP_MAX_VARIABLES + 1];
    double inverse[LOOKUP_MAX_VARIABLES + 1][LOOKUP_MAX_VARIABLES + 1];
};

/* Returns its cost. */
static inline double lookup_column(const struct lookup_simplex *simplex, size_t index,
                                   double *column) {
    const struct lookup_map *map = simplex->map;
    bool is_context = index < map->n_contexts;
    double square = (double)index * (double)index, golden = 0.6180339887498949;
    double cost = is_context ? lookup_tie_break * fmod(square * golden, 1) : lookup_miss_price;
    column[simplex->n] = is_context;
    for (size_t k = 0; k < simplex->n; k++) {
        size_t miss = map->n_contexts + 2 * k;
        column[k] = is_context
                        ? lookup_offset(map, k, simplex->place[k], map->contexts[index].place[k])
                        : (double)(index == miss) - (double)(index == miss + 1);
        cost += is_context ? column[k] * column[k] : 0;
    }
    return cost;
}

static inline void lookup_pivot(struct lookup_simplex *simplex, size_t index) {
    size_t n = simplex->n, leaving = n + 1;
    double column[LOOKUP_MAX_VARIABLES + 1], rates[LOOKUP_MAX_VARIABLES + 1], least = INFINITY;
    double cost = lookup_column(simplex, index, column);
    for (size_t r = 0; r <= n; r++) {
        rates[r] = 0;
        for (size_t k = 0; k <= n; k++)
            rates[r] += simplex->inverse[r][k] * column[k];
        if (rates[r] > lookup_least_pivot && fmax(simplex->inverse[r][n], 0) / rates[r] < least) {
            least = fmax(simplex->inverse[r][n], 0) / rates[r];
            leaving = r;
        }
    }
    if (leaving > n)
        return;
    for (size_t k = 0; k <= n; k++) {
        double scaled = simplex->inverse[leaving][k] / rates[leaving];
        for (size_t r = 0; r <= n; r++)
            simplex->inverse[r][k] =
                r == leaving ? scaled : simplex->inverse[r][k] - rates[r] * scaled;
    }
    simplex->basis[leaving] = index;
    simplex->costs[leaving] = cost;
}

/* The column that lowers the cost fastest, if any does. A branch of 0 admits every context. */
static inline bool lookup_entering(const struct lookup_simplex *simplex, int branch,
                                   size_t *entering) {
    const struct lookup_map *map = simplex->map;
    double prices[LOOKUP_MAX_VARIABLES + 1], column[LOOKUP_MAX_VARIABLES + 1], size = 1;
    for (size_t k = 0; k <= simplex->n; k++) {
        prices[k] = 0;
        for (size_t r = 0; r <= simplex->n; r++)
            prices[k] += simplex->costs[r] * simplex->inverse[r][k];
        size += fabs(prices[k]);
    }
    double least = -lookup_price_rounding * size;
    bool found = false;
    for (size_t i = 0; i < map->n_contexts + 2 * simplex->n; i++) {
        double reduced = lookup_column(simplex, i, column);
        for (size_t k = 0; k <= simplex->n; k++)
            reduced -= prices[k] * column[k];
        if (reduced < least &&
            (!branch || i >= map->n_contexts || lookup_find_entry(&map->contexts[i], branch))) {
            least = reduced;
            *entering = i;
            found = true;
        }
    }
    return found;
}

/* The first basis: all weight on one context, and the misses that this leaves. */
static inline void lookup_start_simplex(struct lookup_simplex *simplex, size_t context) {
    size_t n = simplex->n;
    double column[LOOKUP_MAX_VARIABLES + 1];
    simplex->costs[n] = lookup_column(simplex, context, column);
    simplex->basis[n] = context;
    for (size_t r = 0; r <= n; r++)
        for (size_t k = 0; k <= n; k++)
            simplex->inverse[r][k] = r == k;
    for (size_t k = 0; k < n; k++) {
        simplex->basis[k] = simplex->map->n_contexts + 2 * k + (column[k] > 0);
        simplex->costs[k] = lookup_miss_price;
        simplex->inverse[k][k] = column[k] > 0 ? -1 : 1;
        simplex->inverse[k][n] = fabs(column[k]);
    }
}

/* Among those that have the branch, or with 0 any branch. The count if there is none. */
static inline size_t lookup_nearest(const struct lookup_table *table, const struct lookup_map *map,
                                    const double *place, int branch) {
    size_t nearest = map->n_contexts;
    double least = INFINITY;
    for (size_t i = 0; i < map->n_contexts; i++) {
        const struct lookup_context *context = &map->contexts[i];
        double squares = 0;
        for (size_t k = 0; k < table->n_variables; k++)
            squares += pow(lookup_offset(map, k, place[k], context->place[k]), 2);
        if (squares < least &&
            (branch ? lookup_find_entry(context, branch) != NULL : context->n_entries > 0)) {
            least = squares;
            nearest = i;
        }
    }
    return nearest;
}

/* The stencil of the nearest point in the hull of the branch's contexts, or with 0 of all. It is
 * empty if no context has the branch. */
static inline void lookup_scatter(const struct lookup_table *table, const struct lookup_map *map,
                                  const double *place, int branch, struct lookup_stencil *stencil) {
    size_t first = lookup_nearest(table, map, place, branch), entering = 0;
    stencil->count = 0;
    if (first == map->n_contexts && branch)
        return;
    struct lookup_simplex simplex;
    simplex.map = map;
    simplex.place = place;
    simplex.n = table->n_variables;
    lookup_start_simplex(&simplex, first < map->n_contexts ? first : 0);
    for (int i = 0; i < LOOKUP_MAX_PIVOTS && lookup_entering(&simplex, branch, &entering); i++)
        lookup_pivot(&simplex, entering);
    double total = 0;
    for (size_t r = 0; r <= simplex.n; r++) {
        double weight = simplex.inverse[r][simplex.n];
        if (simplex.basis[r] < map->n_contexts && weight > lookup_rounding) {
            lookup_add_corner(stencil, &map->contexts[simplex.basis[r]], weight);
            total += weight;
        }
    }
    for (size_t i = 0; i < stencil->count; i++)
        stencil->weights[i] /= total;
}

/* The stencil of the map's nearest point to the place. */
static inline void lookup_surround(const struct lookup_table *table, const struct lookup_map *map,
                                   const double *place, struct lookup_stencil *stencil) {
    stencil->count = 0;
    if (map->is_grid)
        lookup_grid_corners(table, map, place, stencil);
    else
        lookup_scatter(table, map, place, 0, stencil);
}

/* The value of one variable at the point that a stencil stands for. */
static inline double lookup_reached(const struct lookup_stencil *stencil, size_t k) {
    double first = stencil->contexts[0]->place[k], shift = 0;
    for (size_t i = 1; i < stencil->count; i++)
        shift += stencil->weights[i] * (stencil->contexts[i]->place[k] - first);
    return first + shift;
}

/* Whether that point differs from the place by more than rounding. */
static inline bool lookup_falls_short(const struct lookup_table *table,
                                      const struct lookup_map *map,
                                      const struct lookup_stencil *stencil, const double *place) {
    for (size_t k = 0; k < table->n_variables; k++) {
        double size = map->levels[k].count > 1 ? lookup_range(&map->levels[k]) : fabs(place[k]);
        double slack = (double)(table->n_variables + 1) * lookup_rounding * size;
        if (fabs(lookup_reached(stencil, k) - place[k]) > slack)
            return true;
    }
    return false;
}
