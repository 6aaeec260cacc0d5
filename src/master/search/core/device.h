/* The parts of `auto` that a benchmark can switch off, as bits of search_options.ablation. */
#pragma once

#include "master/search/core/method.h"

enum device {
    DEVICE_MODEL = 1 << 0,      /* steps on a local Gaussian process; else policies only */
    DEVICE_POLICY = 1 << 1,     /* reward-weighted policies on rough basins and funnels */
    DEVICE_CLUSTERING = 1 << 2, /* seeds chosen by reward and isolation; else at random */
    DEVICE_UCB = 1 << 3,        /* else every source gets an equal share */
    DEVICE_VALLEY = 1 << 4,     /* ends a descent that is heading for a known optimum */
    DEVICE_PAUSE = 1 << 5,      /* pauses a descent that cannot reach the wanted reward */
    DEVICE_HOPS = 1 << 6,       /* seeds near known optima */
    DEVICE_WARP = 1 << 7,       /* rescales costs so that a basin looks quadratic */
    DEVICE_RESIDUALS = 1 << 8,  /* models each target's output; else only their sum */
    DEVICE_SINKS = 1 << 9,      /* starts away from the basins that catch most descents */
};

static inline bool device_on(const struct search_core *core, enum device device) {
    return !(core->problem.options.ablation & device);
}
