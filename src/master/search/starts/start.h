/* A kind of start: where descents begin, and with which solver. To add one, write its descriptor
 * and list it in AUTO_STARTS. */
#pragma once

#include "master/search/basins/sameness.h"
#include "master/search/core/candidate.h"
#include "master/search/descent/state.h"
#include "master/search/starts/seed_queue.h"

/* Samples over the whole box, which several kinds of start take their seeds from. */
struct exploration_seeds {
    struct seed_queue queue;
    size_t *foreign, n_foreign, foreign_capacity; /* rows told from outside, not yet looked at */
    struct {
        uint64_t drawn, descents;
        uint64_t start_probes, open_probes; /* see start_probes.h: sent, and not yet back */
        double debt;                        /* samples owed before the next descent starts */
    } now;
};

/* What all starts of one search see. */
struct start_context {
    struct search_core *core;
    struct registry *registry;
    const struct descents *descents;
    const struct features *features;
    struct exploration_seeds seeds;
    const struct method *method;
    struct ucb *ucb; /* NULL unless a surrogate chooses among the policies */
};

/* A start offers a lone sample to simulate, a descent, or nothing. */
enum offer_kind { OFFER_NONE, OFFER_SAMPLE, OFFER_DESCENT };

struct offer {
    struct candidate *sample;    /* its tag may be set, below 2^32 */
    const struct solver *solver; /* NULL only repeats the optimum of plan.basin */
    struct descent_plan plan;
    const struct gaussian *policy; /* as in solver_start; needs an eagerness below 1 */
};

/* Only `prior` and `offer` are needed. The state starts as `size` zeroed bytes. */
struct start {
    size_t size;
    double first_cost;  /* evaluations for each parameter that it is charged before its first try */
    bool typical;       /* its descents show what the landscape is like as a whole */
    bool finishes;      /* it goes back to known basins, so it still has a turn as a run settles */
    bool serves_map;    /* it goes on while a map holds the others back */
    bool keeps_samples; /* it learns from its lone samples by itself, so they are no landmarks */
    void (*init)(void *state, const struct start_context *context);
    /* The finds that the landscape's features promise: 0 if it has nothing to offer, and infinite
     * if it cannot wait. */
    double (*prior)(const void *state, const struct start_context *context);
    enum offer_kind (*offer)(void *state, struct start_context *context, struct offer *offer);
    /* The outcome of a lone sample that it offered, with the tag that it set. */
    void (*take_sample)(void *state, struct start_context *context, const struct outcome *outcome);
    /* A method's first start gets the results that the search did not ask for. */
    void (*take_foreign)(void *state, struct start_context *context, const struct outcome *outcome);
    /* Sees every descent that has ended. */
    void (*take_descent)(void *state, struct start_context *context, const struct descent *descent,
                         bool own);
    /* For a method's first start: optima that its lone samples suggest. The caller frees them. */
    size_t (*guess_optima)(const void *state, const struct start_context *context,
                           struct claim **claims);
    /* Without one, the state is saved as plain bytes. */
    void (*transfer)(void *state, const struct start_context *context, struct codec *codec);
    void (*release)(void *state);
};

/* The starts of `auto`. The first gets the results that the search did not ask for. */
// clang-format off
#define AUTO_STARTS(X)   \
    X(quick_start)       \
    X(patient_start)     \
    X(hop_start)         \
    X(funnel_start)      \
    X(wide_start)        \
    X(blind_start)       \
    X(resume_start)      \
    X(check_start)       \
    X(best_sample_start) \
    X(finalist_start)    \
    X(scan_start)        \
    X(trend_start)       \
    X(digits_start)      \
    X(overview_start)
// clang-format on

#define DECLARE_START(name) extern const struct start name;
AUTO_STARTS(DECLARE_START)
/* Any method gets this one under a map. */
extern const struct start track_start;

/* Helpers for starts. */

/* A plain descent from a row, by model unless a benchmark has switched those off. */
void offer_descent(struct offer *offer, const struct search_core *core, size_t row, double radius);
/* Makes it a policy, with this many times the default population as far as the run's age allows. */
void offer_use_policy(struct offer *offer, const struct search_core *core, double growth);
/* A check of a basin's optimum, by CMA-ES if a policy found it. Nothing ends it early. */
void offer_check_of(struct offer *offer, const struct start_context *context, size_t basin,
                    enum check check, double radius);
/* The length, or the widest first radius if that is less. */
double start_radius(const struct search_core *core, double length);
/* Log-uniform between `least` and 1. Varied settings make sure that no basin is always missed. */
double start_draw_share(struct search_core *core, double least);
/* Whether a descent has left a basin that stands in a new place. */
bool start_is_new_basin(const struct start_context *context, const struct descent *descent);
/* Whether each target's output is modelled, which makes descents cheap and far-sighted. */
bool start_is_fit(const struct search_core *core);
