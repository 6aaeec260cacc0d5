/* One solver's run on one problem of the suites: counts the evaluations until it is solved.
 * The driver and the Python peers both go through it, so all are scored alike. */
#pragma once

#include "problems/problem.h"
#include "published/published.h"

struct task {
    /* peers.py mirrors the fields down to `slack`. */
    size_t dim, n_residuals, n_constraints, budget;
    size_t evaluations; /* up to the one that solved it */
    bool solved;
    double slack; /* by how much a solution may break a constraint */

    char name[32];
    const char *group;
    bool for_tuning;
    struct axis axes[PROBLEM_MAX_DIM];
    double target; /* a feasible point solves the problem if its objective is at most this */

    struct published source;
    double *data;             /* the source's, if it was read or drawn */
    struct problem gearshift; /* stands in for a source without a formula */
};

/* Names the problems in turn, without loading them; false past the last. */
bool task_describe(struct task *task, size_t index);
/* Whether the described problem needs the folder of NIST's data files. */
bool task_needs_files(const struct task *task);

/* In the seeded families, each seed is another instance. NULL on error. */
struct task *task_open(const char *name, uint64_t seed, const char *nist_folder,
                       struct error *error);
void task_close(struct task *task);

/* The objective. `outputs` gets the residuals or the constraints' excesses, and has room for
 * MOST_OUTPUTS. */
double task_evaluate(struct task *task, const double *x, double *outputs);
/* The same for a point of the unit cube. */
double task_evaluate_unit(struct task *task, const double *unit, double *outputs);
