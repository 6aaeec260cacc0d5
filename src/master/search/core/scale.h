/* The two measures of reward. The global one says which optima are wanted, and steers effort. The
 * local one alone says what has converged, as the rest of the box can be bad without limit. */
#pragma once

#include "master/search/core/core.h"

struct reward_scale {
    double best, median; /* the second is that of the exploration samples */
    double span;         /* between those; positive even for a constant objective */
    double wanted;       /* the least reward that `within` admits, but for ties with the best */
};

struct reward_scale core_reward_scale(const struct search_core *core);
/* The same, where the best reward is not the best row's, as under noise. */
struct reward_scale core_reward_scale_at(const struct search_core *core, double best);

/* A better sample at a converged optimum, by at most this many tolerances, refines it and does not
 * undo it. */
#define SLIGHT_GAIN 30

/* How the cost rises around an optimum, as its solver has measured it. */
struct relief {
    double zero;    /* over a move too short to matter: a smaller reward counts as 0 */
    double ceiling; /* over the longest move that may be left undone */
};

/* From the cost's slope, and half its second derivative along each direction that is not flat.
 * It sorts those. */
struct relief scale_relief(size_t count, double *curvatures, double slope);

/* A difference that does not matter at an optimum with this reward: the user's `tolerance`, or
 * else a share of the reward itself, which the relief bounds where that is near 0 or offset. */
double scale_tolerance(const struct search_core *core, double reward, struct relief relief);
