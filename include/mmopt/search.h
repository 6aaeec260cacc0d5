/* libmmopt: mmopt's search for several distinct optima, driven by your own loop.
 *
 * Describe the problem, then ask for points and tell their results. The library simulates nothing
 * and touches no file. Link with `pkg-config --cflags --libs mmopt`.
 *
 * Searches are independent of each other; use each from one thread at a time. A call that returns
 * MMOPT_ERROR changes nothing, unless memory ran out: see mmopt_search_out_of_memory. */
#ifndef MMOPT_SEARCH_H
#define MMOPT_SEARCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum mmopt_status {
    MMOPT_OK = 0,
    MMOPT_WAIT = 1,  /* ask again after the next tell */
    MMOPT_DONE = 2,  /* it has settled, the budget or the space is used up, or the method ends */
    MMOPT_ERROR = -1 /* mmopt_search_error says why */
};

enum mmopt_scale { MMOPT_LINEAR = 0, MMOPT_LOG = 1 };

struct mmopt_optimum {
    double objective;      /* the mean of the repeats if the results are noisy */
    double standard_error; /* 0 without noise */
    size_t repeats;        /* results for this very point */
    int converged;         /* 1 once refined to `tolerance` */
    int flat;              /* 1 if it stands for a continuum of equally good points */
};

struct mmopt_search;

/* The release, such as "0.1.0". */
const char *mmopt_version(void);

/* NULL if there is no memory. Every call takes NULL, and fails. */
struct mmopt_search *mmopt_search_create(void);
void mmopt_search_destroy(struct mmopt_search *search);
/* The message of the last call that failed. It stays the search's. */
const char *mmopt_search_error(const struct mmopt_search *search);
/* 1 once memory has run out. The search has then given its memory back, and every call on it
 * fails. Destroy it; a new one can import the results that you have. */
int mmopt_search_out_of_memory(const struct mmopt_search *search);

/* The description. The first suggest, import or ask fixes it. */

/* Values are min + k * step, or continuous if step is 0. `scale` is an enum mmopt_scale. */
int mmopt_search_add_parameter(struct mmopt_search *search, double min, double max, double step,
                               int scale);
/* The max_evaluations that a config has by default, for the parameters added so far. */
size_t mmopt_search_usual_budget(const struct mmopt_search *search);
/* max_evaluations  how many points ask gives. Without it, the search ends once it has settled, and
 *                  after the usual budget at the latest.
 * until_settled    1 to end that way although max_evaluations is set, which is then the cap
 * seed             default 1
 * in_flight        how many points you mean to evaluate at once; default 1
 * maximize         1 to maximise; the default is to minimise
 * residuals        if not 0, the sum of this many squares is minimised; default 0
 * constraints      how many values must each be at most 0; default 0
 * and each number or flag (0 or 1) of a config's [search] table, such as within or tolerance. */
int mmopt_search_set_number(struct mmopt_search *search, const char *name, double value);
/* Each key of [search] that takes a word, such as method. */
int mmopt_search_set_choice(struct mmopt_search *search, const char *name, const char *value);

/* Constraints on the parameters alone. The function fills in `count` excesses, each at most 0 where
 * its constraint holds, and ask gives no point that breaks one. It is called often, from within
 * the calls below, and must give the same answer for the same point. */
typedef void mmopt_screen(void *context, const double *point, double *excesses);
int mmopt_search_set_screen(struct mmopt_search *search, size_t count, mmopt_screen *screen,
                            void *context);

/* The loop. A point has one value for each parameter. A result is the objective (or the
 * residuals, if there are any), followed by the constraints' values. Report a failed evaluation
 * with n_values = 0; a value that is not finite means the same. */

/* Makes ask give this point before any of its own choice. */
int mmopt_search_suggest(struct mmopt_search *search, const double *point);
/* Adds a result that you already have. It costs no evaluation. */
int mmopt_search_import(struct mmopt_search *search, const double *point, size_t n_values,
                        const double *values);
/* On MMOPT_OK, fills `point` and the ticket to tell its result with. Any number of points may be
 * open at once. MMOPT_WAIT comes only while one is. Tell the open ones after MMOPT_DONE too. */
int mmopt_search_ask(struct mmopt_search *search, uint64_t *ticket, double *point);
/* Once for each ticket, in any order. */
int mmopt_search_tell(struct mmopt_search *search, uint64_t ticket, size_t n_values,
                      const double *values);

/* The answer so far. Looking never changes what is asked next. */

/* How many distinct feasible optima `within` admits; 0 on error. */
size_t mmopt_search_optimum_count(struct mmopt_search *search);
/* Rank 0 is the best. Each is a point that was evaluated. Either output may be NULL. */
int mmopt_search_optimum(struct mmopt_search *search, size_t rank, struct mmopt_optimum *optimum,
                         double *point);
/* result     which result it is, counting your tells and imports together from 0
 * on_rim     1 if the way on leads into failed evaluations, or over a cliff
 * tolerance  a difference in the objective that does not matter at this optimum */
int mmopt_search_optimum_detail(struct mmopt_search *search, size_t rank, const char *name,
                                double *value);
/* Whether more evaluations are worth it.
 * settled           1 if a find is unlikely, and the optima have converged
 * chance            that as many evaluations again find a better or a new optimum; NaN without an
 *                   optimum, and for any method but auto
 * last_gain         the results, told or imported, at the last clearly better one; 0 if none
 * last_new_optimum  the same for the newest optimum */
int mmopt_search_outlook(struct mmopt_search *search, const char *name, double *value);
/* 1 if moving this parameter far has changed nothing at any optimum where that was tried, 0 if not,
 * or MMOPT_ERROR. Parameters count from 0. */
int mmopt_search_is_idle(struct mmopt_search *search, size_t parameter);

#ifdef __cplusplus
}
#endif

#endif
