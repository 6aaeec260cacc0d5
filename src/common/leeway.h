/* Leeway: how far one parameter of an optimum can move, with the others held, before the objective
 * worsens by a given drop or a constraint breaks. Probes measure it: samples that differ from the
 * optimum in that parameter only. A run places them, and `mmopt optima` reads them, by the same
 * walk. Distances are in the unit cube. Side 2i is down axis i, and 2i + 1 is up. */
#pragma once

#include "common/base/axis.h"

#include <stddef.h>

/* This close to a bound, a parameter counts as on it. */
#define REACH_ON_BOUND 1e-6

enum { PROBES_A_SIDE = 5 };

/* What ends the move. */
enum reach_limit {
    REACH_UNKNOWN,
    REACH_SAMPLES, /* nothing yet, but the samples go no farther */
    REACH_OBJECTIVE,
    REACH_CONSTRAINT,
    REACH_FAILURE, /* the simulation fails a little farther on */
    REACH_BOUND,
};

struct reach {
    enum reach_limit limit;
    double distance;
    double doubt; /* relative; by it, one model's answer is preferred to another's */
};

struct leeway_probe {
    size_t side, row;
    double distance;
};

struct leeway {
    size_t dim, n_rows, n_excesses;
    const struct axis *axes;
    const double *points; /* n_rows x dim */
    size_t centre;        /* the optimum's row */

    const void *context;
    /* Returns how many drops worse than the optimum a row is, or NaN if it failed. Otherwise it
     * fills in the constraints' excesses. */
    double (*respond)(const void *context, size_t row, double *excesses);
    /* Whether the optimum, with this value on one axis, meets the constraints on parameters.
     * NULL if there are none. */
    bool (*allows)(const void *context, size_t axis, double value);

    /* Set by leeway_find_probes: by side, then outwards. Release with free(). */
    struct leeway_probe *probes;
    size_t n_probes;
};

/* `span` is the way from the best objective to the median of the exploration. */
double leeway_default_drop(double span);
/* Whether single runs with this standard deviation can show the drop. */
bool leeway_is_measurable(double noise, double drop);
/* The distance from `unit` to the last value on one side. */
double leeway_room(const struct axis *axis, double unit, size_t side);

void leeway_find_probes(struct leeway *leeway);
/* The probes on one side. Returns how many. */
size_t leeway_side(const struct leeway *leeway, size_t side, const struct leeway_probe **probes);
/* Those of them before the first wide gap. Beyond it a sample may lie in another basin. */
size_t leeway_chain(const struct leeway *leeway, size_t side, const struct leeway_probe **probes);
/* What the probes show of one side. `next` is where one more would help, as a distance, or 0. */
struct reach leeway_walk(const struct leeway *leeway, size_t side, double *next);
/* The values that settle one side of `value` without waiting for results. Returns how many. */
size_t leeway_ladder(const struct axis *axis, double value, int side, double *values);
