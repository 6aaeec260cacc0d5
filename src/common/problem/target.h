/* What an output should be, and the residuals whose squares say how far off it is. */
#pragma once

#include "common/problem/trace_fit.h"

/* It has a value, or else one or both limits. What it lacks is NaN. */
struct target {
    char *name; /* an output, or a formula of outputs and parameters */
    double value, min, max;
    double weight;
    double sigma; /* the measurement's standard deviation, if the weight comes from one */
    const struct trace_fit *fit; /* if it names an output that compares traces */
};

struct target target_blank(char *name);
/* The fit whose terms are its residuals, which they are if it asks for a perfect one. Or NULL. */
const struct trace_fit *target_fit(const struct target *target);
/* How many measured numbers it stands for; 0 if only a simulation can tell. */
size_t target_count_points(const struct target *target);
/* Sets the weight so that each of those numbers adds (miss / sigma)^2. */
void target_set_sigma(struct target *target, double sigma);
size_t target_count_limits(const struct target *target);
/* The measure less the value, or less the limit that it passes; 0 inside the limits. */
double target_miss(const struct target *target, double measure);
/* The value or limit that this miss is counted from. */
double target_level(const struct target *target, double miss);
/* Its share of the objective: the weight times the square of the miss. */
double target_cost(const struct target *target, double measure);
/* Writes sqrt(weight) times the amount by which each limit is passed, which is negative inside it.
 * Returns the place after them. */
double *target_limit_residuals(const struct target *target, double measure, double *residuals);
