/* What every part of a search shares: the problem, its results and its random numbers. */
#pragma once

#include "common/base/rng.h"
#include "master/search/core/history.h"

/* What moving one parameter alone has done at the optima. */
enum effect { EFFECT_UNKNOWN, EFFECT_NONE, EFFECT_SOME };

/* The rewards of the first exploration samples, ascending. */
struct ranking {
    double *rewards;
    size_t count;
};

/* A search with a rule for stopping ends through these; see stopping/stopping.h. */
enum search_mode {
    MODE_SEARCH,
    MODE_FINISH,  /* only starts that go back to wanted basins have a turn */
    MODE_CLOSE,   /* as near the end of a noisy run's budget */
    MODE_CONFIRM, /* and its finalists are due */
    MODE_COUNT,
};

struct search_core {
    struct search_problem problem;
    struct search_traits traits;
    struct history history;
    struct rng rng;
    size_t spent;             /* results that count against the budget, and open proposals */
    size_t start_row;         /* the user's first start point, or NO_ROW */
    const double *open_start; /* during an ask: that point, while it is being simulated */
    size_t mode, mode_since;  /* enum search_mode; the rows when it began */
    bool held_back;           /* a map lets only its tracks go on */
    bool vouched;             /* a map has looked enough for optima on its behalf */
    double sure_best;         /* the best optimum's reward if that is clearly not 0; else 0 */
    struct ranking explored, explored_feasible;
    unsigned char *effects; /* enum effect, for each axis */
    struct cluster_event *events;
    size_t n_events, events_capacity;
};

/* The parts of `auto` that a benchmark can switch off, as bits of search_options.ablation. */
enum search_component {
    COMPONENT_MODEL = 1 << 0,        /* steps on a local Gaussian process; else policies only */
    COMPONENT_POLICY = 1 << 1,       /* reward-weighted policies on rough basins and funnels */
    COMPONENT_CLUSTERING = 1 << 2,   /* seeds chosen by reward and isolation; else at random */
    COMPONENT_UCB = 1 << 3,          /* else every kind of start gets an equal share */
    COMPONENT_VALLEY = 1 << 4,       /* ends a descent that is heading for a known optimum */
    COMPONENT_PAUSE = 1 << 5,        /* pauses a descent that cannot reach the wanted reward */
    COMPONENT_HOPS = 1 << 6,         /* seeds placed by the known optima */
    COMPONENT_WARP = 1 << 7,         /* rescales costs so that a basin looks quadratic */
    COMPONENT_RESIDUALS = 1 << 8,    /* models each target's output; else only their sum */
    COMPONENT_PRESELECTION = 1 << 9, /* a model picks the draws of a policy that are simulated */
    COMPONENT_SCAN = 1 << 10,        /* scans of single parameters, where those act separately */
    COMPONENT_TREND = 1 << 11,       /* descents from the bottom of the optima's trend */
};

static inline bool component_on(const struct search_core *core, enum search_component component) {
    return !(core->problem.options.ablation & component);
}

void core_init(struct search_core *core, const struct search_problem *problem);
void core_free(struct search_core *core);
/* Adds a result to the history and returns its row. `scratch` holds dim + n_screens values. */
size_t core_record(struct search_core *core, const struct search_result *result, double *scratch);
/* Adds to the clusters' history that the archive keeps. */
void core_log_cluster(struct search_core *core, int32_t cluster, enum cluster_state state,
                      double reward, double spread);
bool core_has_idle(const struct search_core *core);
/* The distance between two rows along the parameters that are not known to be idle. */
double core_distance(const struct search_core *core, size_t row, size_t other);
/* How many of the ranked rewards are below this one. */
size_t ranking_below(const struct ranking *ranking, double reward);
/* The reward that this share of them beat, which does not swell with the objective. Those that tie
 * for the worst, as on a penalty's plateau, do not count. Minus infinity if there are none. */
double ranking_best_share(const struct ranking *ranking, double share);

static inline double core_budget_left(const struct search_core *core) {
    return (double)core->problem.budget - (double)core->spent;
}

/* A fit with fewer targets than parameters. */
static inline bool core_is_underdetermined(const struct search_core *core) {
    return core->problem.n_residuals && core->problem.n_residuals < core->problem.dim;
}
