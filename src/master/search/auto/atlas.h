/* What `auto` knows of the landscape: every basin, poor ones too, and the samples that mark it. */
#pragma once

#include "master/search/cluster/row_tree.h"
#include "master/search/method.h"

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

enum flatness { FLATNESS_UNKNOWN, FLATNESS_ISOLATED, FLATNESS_NEARBY, FLATNESS_FLAT };

struct basin {
    size_t row;         /* its best sample; under noise, the one that was repeated */
    size_t region;      /* the first basin of its flat region, or NO_BASIN */
    double *covariance; /* of its policy; NULL if that is spread^2 times the identity */
    struct {
        int32_t state, flatness;
        double reward, standard_error;
        double spread;
        double remaining; /* the gain that was still expected when it stopped */
        uint64_t evaluations, repeats, population; /* the last is 0 if a model led the descent */
        double funnel_tries;
        int32_t members;           /* of its flat region, if it is the first */
        int32_t resumes, separate; /* the last: a valley parts it from the nearest better basin */
    } is;
};

enum { MOST_SINKS = 16 };

/* An optimum that descents keep running into. */
struct sink {
    size_t row, basin;
    double catches;
};

struct atlas {
    struct search_core *core;
    struct basin *basins;
    size_t count, capacity;
    struct row_tree optima;    /* where descents ended, labelled by basin */
    struct row_tree landmarks; /* those, and the exploration samples */
    struct sink sinks[MOST_SINKS];
    size_t n_sinks;
    size_t curved_region; /* a flat region that optima of the same reward belong to */
    struct {
        double best;              /* of the feasible basins that have stopped */
        double noise, noise_mass; /* pooled standard deviation, and its degrees of freedom */
        double smoothness;        /* the mean logarithm of the models' length scales */
        double roughness, ripples, novelty; /* the recent shares of descents that met these */
        double optimism; /* the logarithm of how far models' forecasts get exceeded */
        double barrier;  /* the typical depth of the valley between two optima; 0 if unknown */
        uint64_t descents, failures, isolated;
        uint64_t steady; /* a repeat gave the same reward */
    } seen;
};

void atlas_init(struct atlas *atlas, struct search_core *core);
void atlas_free(struct atlas *atlas);
size_t atlas_add_basin(struct atlas *atlas, size_t row, double spread);
/* Sets the state in which a descent leaves the basin. */
void atlas_settle(struct atlas *atlas, size_t basin, enum basin_state state);
/* Merges a worse basin into one that has turned out to hold it. */
void atlas_absorb(struct atlas *atlas, size_t basin, size_t worse);
/* Notes that a descent ended in this basin. */
void atlas_note_catch(struct atlas *atlas, size_t basin);
/* The logarithm of how strongly the sinks, but for one basin, draw a descent from this point. */
double atlas_pull(const struct atlas *atlas, const double *point, size_t except);
bool basin_better(const struct atlas *atlas, size_t basin, size_t other);
/* The nearest basins that stand for an optimum of their own. */
size_t atlas_nearest(const struct atlas *atlas, const double *point, size_t better_than,
                     size_t most, struct row_match *matches);
size_t atlas_nearest_above(const struct atlas *atlas, const double *point, double least_reward,
                           size_t most, struct row_match *matches);
void atlas_transfer(struct atlas *atlas, struct codec *codec);

/* With the tolerance and the wanted reward widened by the noise. */
struct reward_scale atlas_scale(const struct atlas *atlas);
void atlas_log(const struct atlas *atlas, size_t basin);
enum cluster_state basin_cluster_state(const struct basin *basin);

static inline bool basin_stands(const struct basin *basin) {
    return basin->is.state != BASIN_MERGED && basin->is.state != BASIN_BLOCKED;
}
