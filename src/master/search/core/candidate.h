/* What a method asks and is told, in the unit cube. search.c does the rest for all methods: units,
 * steps, screens, repeated points, the budget and the final list of optima. */
#pragma once

#include "master/search/core/scale.h"

#define NO_TAG UINT64_MAX

struct candidate {
    double *point; /* room for dim coordinates */
    enum stage stage;
    int32_t cluster;
    uint64_t tag; /* the method's own; it comes back with the outcome */
    bool repeat;  /* simulate it even if it has been */
};

/* Each candidate gets exactly one outcome, possibly before the next ask. One that lies outside
 * the cube or breaks a screen is not simulated: its row is NO_ROW. One that was simulated before
 * gets that row again, unless it is a repeat. Neither costs an evaluation. */
struct outcome {
    uint64_t tag; /* NO_TAG if the method did not propose the point */
    size_t row;
    bool fresh; /* the row is new */
};
