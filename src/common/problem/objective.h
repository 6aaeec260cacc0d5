/* Turns one simulation's values and outputs into an objective and constraint excesses. */
#pragma once

#include "common/problem/space.h"

struct objective;

struct objective_shape {
    bool maximize;
    size_t n_residuals;   /* one for each target; 0 without targets */
    size_t n_constraints; /* those that need outputs */
    size_t n_screens;     /* those on parameters alone */
};

/* A constraint's excess is at most 0 where it holds. */
struct score {
    double objective;    /* with the user's sign */
    double reward;       /* higher is better */
    bool feasible;       /* constraints and screens all hold */
    double *residuals;   /* sqrt(weight) * (output - target); room from the caller, or NULL */
    double *constraints; /* excesses; room from the caller, or NULL */
};

struct objective_shape objective_shape(const struct objective *objective, size_t context);
/* False if anything it computes is not finite. */
bool objective_score(struct objective *objective, size_t context, const double *values,
                     const double *outputs, struct score *score);
void objective_screen(struct objective *objective, const double *values, double *excesses);

struct target {
    char *name; /* an output, or a formula of outputs and parameters */
    double value, weight;
};

/* `index` is below the context's n_residuals. */
const struct target *objective_target(const struct objective *objective, size_t context,
                                      size_t index);
/* The formula to maximize or minimize; NULL with targets. */
const char *objective_formula(const struct objective *objective);
/* As the user wrote them. A range such as "1 <= x <= 2" is two constraints. */
const char *objective_constraint_text(const struct objective *objective, size_t index);
const char *objective_screen_text(const struct objective *objective, size_t index);

/* Building. The space, and every name and text but a constraint's, must outlive the objective. */
#define OBJECTIVE_EVERY_CONTEXT ((size_t)-1)
struct objective *objective_create(const struct space *space, size_t n_outputs,
                                   char *const *outputs);
void objective_free(struct objective *objective);
bool objective_set_formula(struct objective *objective, const char *text, bool maximize,
                           struct error *error);
/* Gives a context the targets of every context, after all of those and before its own. */
void objective_inherit(struct objective *objective, size_t context);
/* Returns the inherited target of this name, or else a new one with no value, for the caller to
 * fill in before the next call. NULL on error. */
struct target *objective_aim(struct objective *objective, size_t context, char *name,
                             struct error *error);
/* See constraints_add. */
bool objective_constrain(struct objective *objective, const char *text, struct error *error);
