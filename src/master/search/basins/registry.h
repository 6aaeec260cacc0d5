/* What `auto` knows of the landscape: every basin, poor ones too, and the samples that mark it. */
#pragma once

#include "master/search/core/method.h"
#include "master/search/core/row_tree.h"
#include "master/search/starts/sinks.h"

#define NO_BASIN SIZE_MAX

enum basin_state {
    BASIN_ACTIVE,
    BASIN_PAUSED, /* it looked hopeless, or had had its turn */
    BASIN_ROUGH,  /* a model got no further; a policy might */
    BASIN_CONVERGED,
    BASIN_MERGED,  /* it lies in a better basin */
    BASIN_BLOCKED, /* it leads into failures, so it has no optimum */
    BASIN_STATE_COUNT,
};

/* How far from an optimum equally good points have been found. */
enum flatness { FLAT_NOWHERE, FLAT_NEARBY, FLAT_FAR };

struct basin {
    size_t row;         /* its best sample; under noise, the one that was repeated */
    size_t region;      /* the first basin of its flat region, or NO_BASIN */
    double *covariance; /* of its policy; NULL if that is spread^2 times the identity */
    struct {
        double reward, standard_error, spread;
        double remaining;     /* the gain that was still expected when it stopped */
        double width;         /* hops shorter than this tend to stay in it */
        double funnel_tries;  /* policies that have searched around it */
        uint64_t settled_row; /* the row by which the trees know it */
        uint64_t evaluations, repeats;
        uint64_t population; /* of its policy; 0 if a model led the descent at its end */
        int32_t state, flatness;
        int32_t returns; /* descents that started beside it and came back */
        int32_t members; /* of its flat region, if it is the first */
        int32_t resumes;
        int32_t separate; /* a valley parts it from the nearest better basin */
    } is;
};

/* The landscape's character, learnt from the descents so far. */
struct character {
    double best;              /* reward of the feasible basins that have stopped */
    double shared;            /* the highest reward at which two optima far apart tie */
    double noise, noise_mass; /* pooled standard deviation, and its degrees of freedom */
    double smoothness;        /* the mean logarithm of the models' length scales */
    /* The recent shares of descents that met roughness, a new poorer optimum, or any new one. */
    double roughness, ripples, novelty;
    double optimism; /* the logarithm of how far the models' forecasts get exceeded */
    double barrier;  /* the typical depth of the valley between two optima; 0 if unknown */
    uint64_t descents, failures, runners_up, flats;
    uint64_t steady; /* a repeat gave the same reward */
};

struct atlas {
    struct search_core *core;
    struct basin *basins;
    size_t count, capacity;
    struct row_tree optima;    /* where descents ended, labelled by basin */
    struct row_tree landmarks; /* those, their paths, and the lone samples */
    struct sinks sinks;
    size_t curved_region; /* a flat region that optima of the same reward belong to */
    struct character seen;
};

void atlas_init(struct atlas *atlas, struct search_core *core);
void atlas_free(struct atlas *atlas);
void atlas_transfer(struct atlas *atlas, struct codec *codec);

size_t atlas_add_basin(struct atlas *atlas, size_t row, double spread);
/* Sets the state in which a descent leaves the basin. */
void atlas_settle(struct atlas *atlas, size_t index, enum basin_state state);
/* Merges a worse basin into one that has turned out to hold it. */
void atlas_absorb(struct atlas *atlas, size_t basin, size_t worse);
void atlas_log(const struct atlas *atlas, size_t index);

/* The nearest basins that have stopped and stand for an optimum of their own. */
size_t atlas_nearest(const struct atlas *atlas, struct row_query query, size_t most,
                     struct row_match *matches);
/* Whether a basin has stopped at this row, and stands. */
bool atlas_is_current(const struct atlas *atlas, size_t index, size_t row);
/* With the tolerance and the wanted reward widened by the noise. */
struct reward_scale atlas_scale(const struct atlas *atlas);

/* Whether the basin has the best reward and a distant one has it too. A lone best in a rippled
 * funnel is often not its bottom. */
bool basin_shares_the_lead(const struct atlas *atlas, const struct basin *basin);
bool basin_better(const struct atlas *atlas, size_t basin, size_t other);
enum cluster_state basin_cluster_state(const struct basin *basin);

static inline bool basin_stands(const struct basin *basin) {
    return basin->is.state != BASIN_MERGED && basin->is.state != BASIN_BLOCKED;
}
