/* The ask/tell search. It uses no MPI, file, clock or global, so the same calls in the same order
 * give the same points. Points are in the axes' own units, and a higher reward is better. A map of
 * contexts also needs tracks.h. */
#pragma once

#include "common/base/axis.h"
#include "common/base/codec.h"
#include "common/sample.h"
#include "common/search_options.h"

#include <math.h>
#include <stdint.h>

#define NO_TICKET UINT64_MAX
#define NO_ROW SIZE_MAX

enum { LEEWAY_OPTIMA = 3 };

/* What a rule for stopping is asked about. */
struct search_standing {
    double reward;     /* the best feasible one, under noise a mean; -INFINITY if there is none */
    size_t optima;     /* converged and listed */
    size_t since_gain; /* results since a better or a new optimum */
    bool settled;      /* may be supposed: the search asks whether settling would end it */
};

/* A constraint's excess is at most 0 where it holds. */
struct search_problem {
    size_t dim;
    const struct axis *axes; /* copied */
    /* If not 0, the cost (minus the reward) follows from smooth terms, each of which is modelled.
     * Without `groups` they are residuals, and it is the sum of their squares. */
    size_t n_residuals;
    size_t n_one_sided; /* the last residuals, which count only where they are positive */
    /* The cost is a cone, as a root mean square: each residual times its root is smooth. */
    bool rooted;
    /* Optional and copied: the group of each term, ascending from 0. The cost is then the sum over
     * the groups of their largest term, as for a worst case or a sum of absolute values. */
    const size_t *groups;
    size_t n_constraints; /* known only after simulating */
    size_t n_screens;     /* known from the point alone: no proposal breaks one */
    void (*screen)(void *context, const double *point, double *excesses);
    void *screen_context;
    uint64_t seed, stream; /* searches of one run share the seed and differ in stream */
    size_t budget;         /* results, not counting imported ones */
    size_t in_flight;      /* how many proposals the caller keeps open; a hint, not a limit */
    bool follows;          /* a map will give it tracks (tracks.h), if the method can */
    struct search_options options;
    /* Optional: whether to end before the budget is spent. Once it would hold for a settled search,
     * the search finishes its optima, and measures the leeway of the best `surveyed` of them. */
    bool (*stop)(void *context, const struct search_standing *standing);
    void *stop_context;
    size_t surveyed; /* at most LEEWAY_OPTIMA */
};

struct proposal {
    uint64_t ticket; /* counts up from 0 */
    enum stage stage;
    int32_t cluster;
};

struct search_result {
    uint64_t ticket;  /* NO_TICKET for a point that this search did not ask for */
    enum stage stage; /* the proposal's, or STAGE_IMPORTED */
    const double *point;
    double reward; /* NaN if the simulation failed; the next two are then not read */
    const double *residuals;
    const double *constraints;
};

enum ask_status {
    ASK_POINT,
    ASK_WAIT, /* ask again after the next tell; never the answer when no proposal is open */
    ASK_DONE, /* the budget is spent, the space has run out, or the method or `stop` has ended it */
};

/* Rows count this search's results in the order told. */
struct optimum {
    size_t row;
    double reward;         /* the mean of the repeats if the simulator is noisy */
    double standard_error; /* 0 without noise */
    size_t repeats;        /* simulations of this very point */
    int32_t cluster;
    bool converged;
    bool flat;        /* it stands for a continuum of equally good points */
    bool on_rim;      /* the way on leads into failed simulations, or over a cliff */
    double tolerance; /* a difference in reward that does not matter at this optimum */
};

/* The standard deviation of single runs there. */
static inline double optimum_noise(const struct optimum *optimum) {
    return optimum->standard_error * sqrt((double)optimum->repeats);
}

/* Whether more evaluations are worth it. */
struct search_outlook {
    size_t last_gain; /* the row of the last clearly better result, or NO_ROW */
    size_t last_new;  /* the row by which the newest listed optimum had been reached, or NO_ROW */
    /* That as many evaluations again find a better or a new wanted optimum. NaN without an
     * optimum, and for a method that does not estimate. */
    double chance;
    bool settled;  /* that is unlikely, and the listed optima have converged */
    bool settling; /* it only finishes what it has */
};

/* The mean is in the axes' units; the covariance and spread are in unit-cube coordinates. */
struct cluster_view {
    int32_t id;
    enum cluster_state state;
    size_t best_row; /* or NO_ROW */
    size_t evaluations;
    double *mean;       /* dim; the caller provides the room */
    double *covariance; /* dim x dim; the caller provides the room */
};

struct cluster_event {
    int32_t cluster;
    int32_t state; /* enum cluster_state */
    uint64_t rows; /* results told by then */
    double reward; /* the cluster's best so far */
    double spread; /* root mean variance of its policy */
};

/* Every result that a search has been told, with points in the unit cube. */
struct history {
    size_t dim, n_residuals, n_constraints, n_screens;
    size_t count, capacity;
    double *points;      /* count x dim */
    double *rewards;     /* NaN if failed */
    double *violations;  /* the sum of positive excesses: 0 if feasible, infinite if failed */
    double *residuals;   /* count x n_residuals */
    double *constraints; /* count x n_constraints: those on outputs, then the screens */
    unsigned char *stages;
    size_t best;     /* by history_better; NO_ROW until a simulation succeeds */
    uint32_t *table; /* finds a point's first row */
    size_t table_size;
    size_t distinct; /* points, counting repeats once */
};

double history_distance(const struct history *history, size_t row, size_t other);

static inline const double *history_point(const struct history *history, size_t row) {
    return history->points + row * history->dim;
}

static inline const double *history_excesses(const struct history *history, size_t row) {
    return history->constraints + row * history->n_constraints;
}

/* Feasible beats infeasible beats failed; then the smaller violation or the higher reward. */
static inline bool history_better(const struct history *history, size_t row, size_t other) {
    if (history->violations[row] != history->violations[other])
        return history->violations[row] < history->violations[other];
    return history->rewards[row] > history->rewards[other];
}

struct search;

/* Whether one of this many random points can be moved to where it passes the screens. If so, that
 * is the last point screened. */
bool search_finds_allowed(const struct search_problem *problem, size_t draws);

struct search *search_create(const struct search_problem *problem);
void search_destroy(struct search *search);

/* Queues a point to be proposed before any other, unless it has been simulated. */
void search_suggest(struct search *search, const double *point);
/* Whether a suggestion has yet to be proposed. */
bool search_has_suggestion(const struct search *search);
enum ask_status search_ask(struct search *search, struct proposal *proposal, double *point);
/* Takes results in any order. Each adds one row. */
void search_tell(struct search *search, const struct search_result *result);

/* Changes the budget, so that this many more points may be proposed. */
void search_set_budget_left(struct search *search, size_t count);

/* It lasts as long as the search. */
const struct history *search_history(const struct search *search);
/* How many proposals await a result. */
size_t search_open_count(const struct search *search);

/* The distinct feasible optima that `within` admits, best first. The caller frees the list.
 * Like the other queries, it never changes what is proposed next. */
size_t search_optima(const struct search *search, struct optimum **optima);
struct search_outlook search_outlook(const struct search *search);
/* Whether the problem's `stop` has ended the search, and no suggestion would take it up again. */
bool search_has_stopped(const struct search *search);
/* Whether it only finishes what it has, on the way to that end. */
bool search_is_finishing(const struct search *search);
/* Whether moving this parameter far has changed nothing at any of the optima that were tried. */
bool search_is_idle(const struct search *search, size_t axis);
/* Whether every point of a finite space, or every one that passes the screens, has been tried. */
bool search_exhausted(const struct search *search);
size_t search_cluster_count(const struct search *search);
void search_cluster_at(const struct search *search, size_t index, struct cluster_view *view);
/* The events stay the search's, and are valid until the next ask or tell. */
size_t search_cluster_events(const struct search *search, const struct cluster_event **events);

/* A checkpoint leaves out the results, as the archive has them. To resume: create a search (the
 * budget and in_flight may differ), recall each result in its order, then transfer with a loader.
 * If that fails (damage, another method, another release's layout), destroy the search, create
 * a new one and tell it every result with NO_TICKET. */
void search_recall(struct search *search, const struct search_result *result);
bool search_transfer(struct search *search, struct codec *codec);

/* Stored samples can be recalled only to ask about them, by the rules of a running search. */

/* How far this best reward lies from a typical point's. Always positive. */
double search_span(const struct search *search, double best);
/* A difference in reward that does not matter at this row, as far as the samples show. */
double search_tolerance_at(const struct search *search, size_t row);
/* At most `most` samples that stand out from their surroundings and that `within` admits, best
 * first. None is marked converged. They may lie as close together as the converged ones among
 * `known` do. The caller frees the list. */
size_t search_peaks(const struct search *search, size_t n_known, const struct optimum *known,
                    size_t most, struct optimum **peaks);
/* Joins the lists of several runs in place, where they lie one after another with these lengths,
 * and returns how many are left. An optimum that is in several is kept once. */
size_t search_join(const struct search *search, size_t n_runs, const size_t *lengths,
                   struct optimum *optima);
