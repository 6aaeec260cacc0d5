/* A look-up table of branches over contexts. */
#pragma once

#include "common/policy/lookup/limits.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum lookup_status {
    LOOKUP_OK,
    LOOKUP_NO_MAP,     /* no map has these values of the variables that separate maps */
    LOOKUP_OUTSIDE,    /* the operating point is beyond the contexts */
    LOOKUP_NO_BRANCH,  /* the branch, or every branch, is missing in a context around it */
    LOOKUP_NOT_ALLOWED /* no point near the table's meets the constraints on parameters */
};

/* A searched parameter. A point has a coordinate for each: its value, or its choice's index. */
struct lookup_axis {
    size_t value; /* its place among the values */
    double min, max;
    double step;     /* 0 if it is continuous */
    double decimals; /* steps are rounded to multiples of 1 / decimals, unless it is 0 */
    bool log;
    bool text;             /* its choices have nothing between them */
    const double *choices; /* or NULL */
};

/* A variable that differs between contexts. */
struct lookup_variable {
    size_t value;
    bool separates;
};

/* One branch's optimum in one context. */
struct lookup_entry {
    int branch;
    double cost;      /* lower is better */
    double tolerance; /* a difference in cost that does not matter */
    const double *point;
};

struct lookup_context {
    const double *place; /* of each variable */
    size_t n_entries;
    const struct lookup_entry *entries;
};

/* The distinct values of one variable in a map, ascending. */
struct lookup_levels {
    size_t count;
    const double *values;
};

/* Contexts that are interpolated together. They are sorted by place. */
struct lookup_map {
    size_t n_contexts;
    const struct lookup_context *contexts;
    const struct lookup_levels *levels; /* of each variable */
    bool is_grid;                       /* it has every combination of the levels */
};

/* A check of a branch that has failed or broken a constraint, and the contexts around it. */
struct lookup_breach {
    int branch;
    size_t count;
    const struct lookup_context *const *contexts;
};

struct lookup_table {
    size_t n_axes, n_variables, n_maps, n_rules;
    const struct lookup_axis *axes;
    const struct lookup_variable *variables;
    const struct lookup_map *maps;
    /* A rule is a constraint on parameters, in one case. These flags, by rule and then by context
     * through all maps, say where each applies. NULL means everywhere. */
    const bool *applies;
    size_t n_contexts;
    /* At most 0 where the rule holds. It gets the variables and the searched parameters among the
     * values, and fills in the others. */
    double (*excess)(const struct lookup_table *table, size_t rule, double *values);
    size_t n_breaches;
    const struct lookup_breach *breaches;
};

static inline double lookup_clamp(double value, double low, double high) {
    return value > high ? high : value > low ? value : low;
}

/* NULL if the context lacks the branch. */
static inline const struct lookup_entry *lookup_find_entry(const struct lookup_context *context,
                                                           int branch) {
    for (size_t e = 0; e < context->n_entries; e++)
        if (context->entries[e].branch == branch)
            return &context->entries[e];
    return NULL;
}

/* The way from one coordinate to another, where the range has length 1. */
static inline double lookup_distance(const struct lookup_axis *axis, double from, double to) {
    return axis->log ? log(to / from) / log(axis->max / axis->min)
                     : (to - from) / (axis->max - axis->min);
}

static inline double lookup_move(const struct lookup_axis *axis, double from, double distance) {
    return axis->log ? from * exp(distance * log(axis->max / axis->min))
                     : from + distance * (axis->max - axis->min);
}

/* The nearest allowed coordinate. */
static inline double lookup_snap(const struct lookup_axis *axis, double coordinate) {
    if (axis->step > 0) {
        double last = floor((axis->max - axis->min) / axis->step + 1e-9);
        double level = lookup_clamp(round((coordinate - axis->min) / axis->step), 0, last);
        coordinate = axis->min + level * axis->step;
        if (axis->decimals > 0)
            coordinate = round(coordinate * axis->decimals) / axis->decimals + 0.0;
    }
    return lookup_clamp(coordinate, axis->min, axis->max);
}

static inline void lookup_expand(const struct lookup_table *table, const double *point,
                                 double *values) {
    for (size_t j = 0; j < table->n_axes; j++) {
        const struct lookup_axis *axis = &table->axes[j];
        values[axis->value] = axis->choices ? axis->choices[(size_t)point[j]] : point[j];
    }
}
