/* A simulator's noise at one place, which the user need not declare. */
#pragma once

#include "master/search/core/batch.h"
#include "master/search/core/core.h"

/* A mean excess must be this many standard errors below 0: 97.5% confidence. */
#define NOISE_CLEARANCE 1.96

/* All zeros is none. */
struct noise {
    double reward;       /* a standard deviation */
    double *constraints; /* the same for each excess; NULL if all are 0 */
    double caution;      /* how many more of those to keep inside, after repeats have failed */
    bool rounded;        /* results tie, and that is what scatters them */
    bool random;         /* repeats differ; else it is a solver's jitter, or rounding */
};

/* What the repeats of one point show. */
struct repeats {
    size_t row;     /* the least infeasible of them, which stands for all; NO_ROW if all failed */
    size_t typical; /* the one whose tightest excess is closest to its mean */
    size_t count;   /* that succeeded */
    double mean, standard_error; /* of the reward */
    double clearance; /* the least number of standard errors by which a mean excess is below 0 */
    bool surprising;  /* some output is much more or less noisy than was assumed */
};

void noise_free(struct noise *noise);
void noise_copy(struct noise *noise, const struct noise *source, const struct history *history);
void noise_transfer(struct noise *noise, const struct history *history, struct codec *codec);

static inline double noise_of_constraint(const struct noise *noise, size_t constraint) {
    return noise->constraints ? noise->constraints[constraint] : 0;
}

/* How far inside a constraint to aim, so that repeats can confirm it. */
double noise_margin(const struct noise *noise, size_t constraint);
/* Whether two simulations that succeeded gave the same reward and excesses. */
bool noise_same_result(const struct history *history, size_t row, size_t other, double slack);
/* Updates the assumed noise from an answered batch of repeats. */
struct repeats noise_measure(struct noise *noise, const struct history *history,
                             const struct batch *batch);

/* How often a noisy optimum is simulated. */
size_t noise_repeat_count(const struct search_core *core);
/* The evaluations that a noisy run keeps for its finalists. */
double noise_final_reserve(const struct search_core *core);
