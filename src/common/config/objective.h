/* Turns one simulation's values and outputs into an objective and constraint excesses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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
    double *residuals;   /* sqrt(weight) * (output - target); the caller provides the room */
    double *constraints; /* excesses; the caller provides the room */
};

struct objective_shape objective_shape(const struct objective *objective, size_t context);
/* False if anything it computes is not finite. */
bool objective_score(struct objective *objective, size_t context, const double *values,
                     const double *outputs, struct score *score);
void objective_screen(struct objective *objective, const double *values, double *excesses);
