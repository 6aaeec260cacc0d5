/* Turns one simulation's values and outputs into an objective and constraint excesses. With
 * cases, a `context` here is any scenario; see space.h. */
#pragma once

#include "common/problem/constraint.h"
#include "common/problem/target.h"

struct objective;

#define OBJECTIVE_EVERY_CONTEXT ((size_t)-1)

struct objective_shape {
    bool maximize;
    size_t n_targets;
    /* The smooth terms that the cost follows from, as struct search_problem has them. They do not
     * match the targets one to one. */
    size_t n_residuals, n_one_sided;
    const size_t *groups; /* the objective's own, or NULL */
    double least_cost;    /* the cost is this plus the squares of the residuals, as for maximize =
                             "nse" */
    bool rooted;
    size_t n_observations; /* the measured numbers behind the residuals that are not one-sided */
    bool has_sigmas;       /* each of those is weighted by its stated standard deviation */
    size_t n_constraints;  /* the smooth pieces of those that need outputs */
    size_t n_screens;      /* and of those on parameters alone */
};

/* A constraint's excess is at most 0 where it holds. */
struct score {
    struct trace_terms traces; /* from the caller: the sample's, if it wants the residuals */
    double objective;          /* with the user's sign */
    double reward;             /* higher is better */
    bool feasible;             /* constraints and screens all hold */
    double violation;    /* the sum of the amounts by which they are broken, as they were written */
    double *residuals;   /* see the shape; room from the caller, or NULL */
    double *constraints; /* excesses; room from the caller, or NULL */
};

struct objective_shape objective_shape(const struct objective *objective, size_t context);
/* False if anything it computes is not finite. */
bool objective_score(struct objective *objective, size_t context, const double *values,
                     const double *outputs, struct score *score);
/* From now on, each comparison of traces is one number to the search. For runs that have results
 * without trace terms, which would mislead a model of them. */
void objective_ignore_traces(struct objective *objective);
void objective_screen(struct objective *objective, size_t context, const double *values,
                      double *excesses);

/* Whether the formula, a target or a constraint of any context names this one of the values. */
bool objective_uses(const struct objective *objective, size_t value);

/* `index` is below the context's n_targets. */
const struct target *objective_target(const struct objective *objective, size_t context,
                                      size_t index);
/* The value of that target's output or formula. */
double objective_measure(struct objective *objective, size_t context, size_t index,
                         const double *values, const double *outputs);
/* The formula to maximize or minimize; NULL with targets. */
const char *objective_formula(const struct objective *objective);
/* The traces whose terms are that formula's residuals, in their order, and NULL after the last. */
const struct trace_fit *objective_formula_fit(const struct objective *objective, size_t context,
                                              size_t index);
/* The constraints as written, and NULL after the last. Those of every context come first. */
const struct constraint *objective_constraint(const struct objective *objective, size_t context,
                                              size_t index);
/* The text of the constraint that this one of the context's n_screens is a piece of. */
const char *objective_screen_text(const struct objective *objective, size_t context, size_t piece);
/* At most 0 where it holds. A screen needs no outputs. */
double objective_excess(struct objective *objective, const struct constraint *constraint,
                        const double *values, const double *outputs);

/* Building. The space, the fits, and every name and text but a constraint's, must outlive the
 * objective. */
struct objective *objective_create(const struct space *space, size_t n_outputs,
                                   char *const *outputs, const struct trace_fits *fits);
void objective_free(struct objective *objective);
bool objective_set_formula(struct objective *objective, const char *text, bool maximize,
                           struct error *error);
/* Gives a context the targets of every context, after all of those and before its own. */
void objective_inherit(struct objective *objective, size_t context);
/* Returns the inherited target of this name, or else a new one with no value, for the caller to
 * fill in before the next call. NULL on error. */
struct target *objective_aim(struct objective *objective, size_t context, char *name,
                             struct error *error);
/* After the last target is filled in: lets a lone one such as "max(abs(a), abs(b))" = 0 be modelled
 * by the pieces of its cost, and not as a residual with kinks. */
void objective_split_target(struct objective *objective);
/* See constraints_imply. It holds in every context. */
bool objective_imply(struct objective *objective, const char *text, double slack,
                     struct error *error);
/* See constraints_add. */
bool objective_constrain(struct objective *objective, size_t context, const char *text,
                         struct error *error);
