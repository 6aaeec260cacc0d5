/* A method is a choice of starts, of the policy that its first descents follow, and of how the
 * descents share the evaluations. multistart.h runs it, and search_options.h has its traits. */
#pragma once

#include "master/search/starts/cluster/rounds.h"

struct method {
    const struct start *const *starts; /* ends with NULL */
    struct round_plan round;           /* of `round_start` */
    int policy;                        /* as in search_options */
    bool by_surrogate; /* chooses the policy that draws next; else the oldest does */
};

/* The method that the options name, with the stages that they choose. */
struct method method_for(const struct search_options *options);
