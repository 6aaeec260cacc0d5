/* What a search method implements. Methods work in the unit cube. search.c does the rest for all
 * of them: units, steps, screens, repeated points, the budget and the final list of optima. */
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
    bool fresh;          /* the row is new */
    const double *point; /* as simulated, so on the axes' steps */
    double reward;       /* NaN if failed or not simulated */
    double violation;    /* 0 if feasible; infinite if failed or outside the cube */
};

struct method {
    /* Raise it whenever `transfer` changes: older checkpoints then restart from their results. */
    uint32_t layout;
    void *(*create)(struct search_core *core);
    void (*destroy)(void *state);
    /* ASK_WAIT only while one of its candidates has no outcome. */
    enum ask_status (*ask)(void *state, struct candidate *candidate);
    void (*tell)(void *state, const struct outcome *outcome);
    /* One entry for each basin that it knows, in any order; the caller frees the list. */
    size_t (*optima)(const void *state, struct optimum **optima);
    /* Optional, as a pair. The mean is in the unit cube. */
    size_t (*cluster_count)(const void *state);
    void (*cluster_at)(const void *state, size_t index, struct cluster_view *view);
    /* Loading starts from a state that `create` just made, with the history recalled. After a
     * failed load the state must still be fit to destroy. */
    void (*transfer)(void *state, struct codec *codec);
};

const struct method *method_find(enum search_method method);
