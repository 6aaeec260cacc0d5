/* One descent, as data: a solver's way from a start to an optimum. descent.h drives it. */
#pragma once

#include "master/search/basins/valley.h"
#include "master/search/local/solver.h"

enum phase {
    PHASE_NEW,
    PHASE_SHIFT,   /* moves its start aside */
    PHASE_SOLVE,   /* the batch is its solver's */
    PHASE_HEADING, /* is it heading for a known optimum? */
    PHASE_REPEAT,  /* is the simulator noisy here, and what is the mean? */
    PHASE_JITTER,  /* has it reached the floor of a solver's jitter, or of rounding? */
    PHASE_EFFECTS, /* has some parameter no effect? */
    PHASE_ARRIVAL, /* has it ended in a basin of its own? */
    PHASE_DONE,
    PHASE_COUNT,
};

enum { MOST_COMPARED = 8 };

/* Plain data. */
struct descent_plan {
    size_t start;      /* a row */
    size_t basin;      /* one to go on with, or NO_BASIN */
    size_t like;       /* a basin whose shape it starts with, or NO_BASIN */
    size_t population; /* 0 for the solver's default */
    double radius;
    /* How soon it tests whether it is heading for a known optimum: 1 tests the start itself, less
     * waits until it is that much further down, and 0 never tests. */
    double eagerness;
    /* It pauses once the wanted reward is this many times as far off as its forecasts allow. */
    double patience;
    uint64_t check;         /* enum check, of basin `like` */
    uint64_t thorough;      /* as in solver_start; it may run for as long as the best descent may */
    uint64_t uninterrupted; /* it pauses only for the end of a noisy run */
};

/* A solver with its state. */
struct solver_run {
    const struct solver *solver; /* NULL if there is none */
    void *state;
    struct solver_status status;
};

struct descent {
    struct descent_plan plan;
    size_t owner;               /* the kind of start that pays for it */
    size_t basin;               /* NO_BASIN until it has passed its first test */
    size_t best, marked;        /* rows; the second is the last landmark on its path */
    size_t phase, ending;       /* enum phase; enum basin_state, which is active until it stops */
    const struct solver *first; /* NULL if it only repeats its basin's optimum */
    const struct gaussian *first_policy; /* as in solver_start; only until its solver starts */
    struct solver_run run;
    struct solver_run suspended; /* a policy that has let a model try */
    struct noise noise;
    struct valley_test valley;
    struct batch batch, waiting; /* the second holds its solver's points during a test */
    struct batch late;           /* optional points that have come back, for its model's next fit */
    struct {
        uint64_t evaluations, next_log, failures_in_a_row;
        uint64_t tested_row;                          /* where it last thought of a test */
        uint64_t origins[MOST_COMPARED], n_origins;   /* rows at which it moves single parameters */
        uint64_t compared[MOST_COMPARED], n_compared; /* basins shown to differ from its own */
        double logged_reward, earlier_reward;         /* at the last two entries in its history */
        double tested_gap, held_step;
        double rival_gap; /* as in check_result */
        uint64_t shifts;
        double absorbed_reward;        /* of the best known optimum that it has replaced */
        double spacing, finer_scatter; /* of the jitter test's line, and of the one before */
        int32_t restarts, rounded;     /* after noise was measured; the jitter test met ties */
        int32_t noise_measured, met_roughness, refound, averaged;
    } now;
};

/* The landscape's character, learnt from the descents so far. Plain data. */
struct features {
    double smoothness; /* the mean logarithm of the models' length scales */
    /* The recent shares of descents that met roughness, a new poorer optimum, or any new one. */
    double roughness, ripples, novelty;
    double optimism; /* the logarithm of how far the models' forecasts get exceeded */
    double barrier;  /* the typical depth of the valley between two optima; 0 if unknown */
    uint64_t descents, runners_up;
    uint64_t noise_checked, jitter_tests; /* the second counts those that found none */
};

/* The descents of one search, and what they share. */
struct descents {
    struct search_core *core;
    struct registry *registry;
    struct features features;
    void **workspaces;    /* by solver_index */
    struct descent **all; /* NULL where a place is free */
    size_t count, capacity;
};

void descents_init(struct descents *descents, struct registry *registry);
void descents_free(struct descents *descents);
/* Returns the new descent's place. */
size_t descents_add(struct descents *descents, const struct solver *solver,
                    struct descent_plan plan, size_t owner);
void descents_remove(struct descents *descents, size_t place);
void descents_transfer(struct descents *descents, size_t n_owners, struct codec *codec);

/* Replaces the descent's solver by a new one at its best sample. */
void descent_start_solver(struct descent *descent, struct descents *descents,
                          const struct solver *solver, double radius, const double *shape);
void solver_run_end(struct solver_run *run);
/* Whether a row is its best, or has just come back in its batch. */
bool descent_holds(const struct descent *descent, size_t row);
/* How much the user waits for it: 2 if it is from their start, 1 if it is the best, or else 0. */
int descent_urgency(const struct descent *descent, const struct search_core *core);
/* A new dim x dim matrix, for the caller to free. */
double *descent_covariance(const struct descent *descent);
/* The squared Mahalanobis distance of a row from a point, under its solver's covariance. */
double descent_distance2(const struct descent *descent, const struct history *history,
                         const double *point, size_t row);
/* The nearest basins that could be the same as its own, likeliest first. `matches` has room for
 * MOST_COMPARED + 1. */
size_t descent_neighbours(const struct descent *descent, const struct registry *registry,
                          size_t better_than, struct row_match *matches);

static inline const struct basin *descent_basin(const struct descent *descent,
                                                const struct registry *registry) {
    return &registry->basins[descent->basin];
}
