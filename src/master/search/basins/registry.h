/* Every basin that a search knows, poor ones too. Only registry.c changes them, but for the
 * evidence that regions.c and proof.c each keep. The archive calls a basin a cluster. */
#pragma once

#include "master/search/core/noise.h"
#include "master/search/core/row_tree.h"
#include "master/search/core/scale.h"

#define NO_BASIN SIZE_MAX

enum basin_state {
    BASIN_ACTIVE,
    BASIN_PAUSED, /* it looked hopeless, had had its turn, or its solver stalled */
    BASIN_ROUGH,  /* a model got no further; a policy might */
    BASIN_CONVERGED,
    BASIN_MERGED, /* it lies in a better basin, or has no result to stand on */
    BASIN_STATE_COUNT,
};

/* How far from an optimum equally good points have been found. */
enum flatness { FLAT_NOWHERE, FLAT_NEARBY, FLAT_FAR };

/* What a solver says of the place that it has reached. Plain data. */
struct basin_estimate {
    double spread;    /* the root mean variance of its policy, or of what its model trusts */
    double remaining; /* the gain that it still expects; infinite if it cannot tell */
    double tolerance; /* a difference in reward that does not matter there */
    double grain, violation_grain; /* what rounding to the parameters' steps can change there */
    uint64_t population;           /* of its policy; 0 if it has none */
    uint32_t on_rim;               /* the way on leads into failures */
    uint32_t soft;      /* its model has a direction that is level, or far softer than the others */
    uint64_t arrived;   /* the solver has converged, though its descent may still be testing */
    uint32_t tentative; /* its evidence is weak: see proof.h */
};

/* What regions.c knows of the continuum that an optimum may lie on. Plain data. */
struct flat_evidence {
    size_t region;     /* the first basin of its flat region, or NO_BASIN */
    int32_t extent;    /* enum flatness */
    int32_t members;   /* of the region, if it is the first */
    int32_t returns;   /* descents that started beside it and came back */
    int32_t came_back; /* those of them that ended at its very point */
};

/* The proofs of a tentative optimum so far, which proof.c keeps. Plain data. */
struct proof {
    double gap; /* the distance to the last rival that it has withstood; 0 if none */
    int32_t tries, returns;
    int32_t drifts;   /* they ended elsewhere nearby, here or earlier in the same valley */
    int32_t stairs;   /* steps aside that the best optimum has tried */
    uint64_t refuted; /* one ended clearly better */
};

struct basin {
    size_t row;         /* its best sample; under noise, the one that was repeated */
    double *covariance; /* of its solver; NULL if that is spread^2 times the identity */
    struct noise noise;
    struct basin_estimate estimate;
    struct flat_evidence flat;
    struct proof proof;
    struct {
        double reward, standard_error;
        double policy_searches; /* how many policies have looked for better optima around it */
        uint64_t settled_row;   /* the row by which the trees know it */
        uint64_t evaluations, repeats;
        int32_t state, resumes;
        int32_t heir;     /* it has replaced a converged basin, and may still be under test */
        int32_t exact;    /* a repeat of its optimum gave the same */
        int32_t doubtful; /* its repeats do not show that it meets the constraints in the mean */
    } is;
};

/* Second descents to an optimum (check.h). Two test for flatness (regions.h) and two are proofs
 * (proof.h); those start beside it. The last starts on it, and takes its last digits. */
enum check { NO_CHECK, CHECK_NEARBY, CHECK_FAR, CHECK_PROOF, CHECK_STAIRS, CHECK_DIGITS };

struct check_result {
    enum check check;
    size_t basin, start; /* the optimum, and the row beside it */
    size_t landed;       /* the descent's own basin */
    double rival_gap;    /* from the optimum to the rival that it started towards; 0 if none */
    bool converged;
};

struct registry {
    struct search_core *core;
    struct basin *basins;
    size_t count, capacity;
    struct row_tree optima;    /* where descents ended, labelled by basin */
    struct row_tree landmarks; /* those, their paths, and the lone samples */
    size_t curved_region;      /* a flat region that optima of the same reward belong to */
    struct {
        double best, best_tolerance;   /* of the feasible basins that have stopped */
        uint64_t leader;               /* the basin with that reward, if that is finite */
        double shared;                 /* the highest reward at which two optima far apart tie */
        double refined;                /* the best reward whose last digits have been tried */
        double flat_reward;            /* the highest at which a short shift has stayed */
        uint64_t flats;                /* signs of a continuum */
        int32_t exact, noisy, jittery; /* what the simulator has proved to be in some basin */
        int32_t noisy_constraints;
        int32_t failing; /* some simulation has failed */
    } seen;
};

void registry_init(struct registry *registry, struct search_core *core);
void registry_free(struct registry *registry);
void registry_transfer(struct registry *registry, struct codec *codec);

/* Changes. */

/* Opens a basin at this row, or opens an old one again unless that is NO_BASIN. */
size_t registry_open(struct registry *registry, size_t old, size_t row, double spread);
/* Keeps an open basin up to date with its descent. */
void registry_update(struct registry *registry, size_t index, size_t row,
                     struct basin_estimate estimate);
/* Takes over the covariance. */
void registry_set_covariance(struct registry *registry, size_t index, double *covariance);
/* `repeats` is NULL unless the noise is random. */
void registry_set_noise(struct registry *registry, size_t index, const struct noise *noise,
                        const struct repeats *repeats);
/* Sets the state in which a descent leaves the basin. */
void registry_settle(struct registry *registry, size_t index, enum basin_state state);
/* Of two basins that have turned out to be one, merges the worse into the better, which has
 * converged if either has and they tie. `state` is the one that the open basin `index` would settle
 * in. Returns what that becomes. */
enum basin_state registry_merge(struct registry *registry, size_t index, enum basin_state state,
                                size_t other);
/* Gives a converged basin the sample of another, if that ties with its own and has better last
 * digits. Returns whether the other is better than a tie. */
bool registry_refine(struct registry *registry, size_t index, size_t other);
void registry_count_evaluation(struct registry *registry, size_t index);
/* Notes that at least this many policies have searched around the basin. */
void registry_count_policy_searches(struct registry *registry, size_t index, double searches);
/* Adds a sample that later seeds should keep their distance from. */
void registry_add_landmark(struct registry *registry, size_t row);
/* Notes that the simulator has shown no noise in this basin. */
void registry_note_exact(struct registry *registry, size_t index);
/* Notes that the evidence for its optimum is weak: see proof.h. */
void registry_note_tentative(struct registry *registry, size_t index);
void registry_log(const struct registry *registry, size_t index);

/* Questions. */

/* The nearest basins that have stopped and stand for an optimum of their own. */
size_t registry_nearest(const struct registry *registry, struct row_query query, size_t most,
                        struct row_match *matches);
/* Whether a basin has stopped at this row, and stands. */
bool registry_is_current(const struct registry *registry, size_t index, size_t row);
/* From the best reward that is not down to luck. Until there is one, all rewards are wanted. */
struct reward_scale registry_scale(const struct registry *registry);
/* How far a basin's reward falls short of being wanted, beyond its tolerance and its noise. */
double registry_shortfall(const struct registry *registry, size_t index);
/* Whether the basin has the best reward and a distant one has it too. A lone best in a rippled
 * funnel is often not its bottom. */
bool registry_shares_the_lead(const struct registry *registry, size_t index);
/* Whether any two such basins are known. The landscape is then no single funnel. */
bool registry_lead_is_shared(const struct registry *registry);
/* Whether a basin is better than another by more than tolerance and noise can explain. */
bool registry_clearly_better(const struct registry *registry, size_t index, size_t other);
/* Whether two basins' rewards agree as well as those along a continuum do. */
bool registry_ties(const struct registry *registry, size_t index, size_t other);
bool registry_better(const struct registry *registry, size_t index, size_t other);
/* Whether the budget that is left must go to the repeats of a noisy run. */
bool registry_is_closing(const struct registry *registry);

/* The basin as an entry of a list. */
struct optimum registry_optimum(const struct registry *registry, size_t index, bool converged);
/* Along a continuum the optima agree less well than each has converged. */
double registry_tie_margin(const struct registry *registry, size_t index, size_t other);

enum cluster_state basin_cluster_state(const struct basin *basin);
/* A difference between two basins' rewards that does not matter. */
double basins_tolerance(const struct basin *basin, const struct basin *other);

static inline double basin_tolerance(const struct basin *basin) {
    return basins_tolerance(basin, basin);
}

static inline bool basin_has_converged(const struct basin *basin) {
    return basin->is.state == BASIN_CONVERGED ||
           (basin->is.state == BASIN_ACTIVE && basin->is.heir);
}

/* Its descent has got as far as it can, and has not just paused. */
static inline bool basin_is_final(const struct basin *basin) {
    return basin->is.state == BASIN_CONVERGED || basin->is.state == BASIN_ROUGH;
}

static inline bool basin_stands(const struct basin *basin) {
    return basin->is.state != BASIN_MERGED;
}

static inline bool registry_wants(const struct registry *registry, size_t index) {
    return registry_shortfall(registry, index) <= 0;
}
