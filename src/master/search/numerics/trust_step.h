/* Minimises a quadratic with a diagonal Hessian inside the unit ball, under linear limits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct trust_problem {
    size_t dim, n_limits;
    const double *gradient;
    const double *curvatures; /* ascending */
    const double *normals;    /* n_limits x dim */
    const double *room;       /* normal . step <= room */
};

struct trust_solution {
    double *step;        /* dim; the caller provides the room */
    double *multipliers; /* n_limits; the caller provides the room */
    double damping;      /* what was added to the curvatures */
    bool on_edge;        /* the ball cut the step short */
};

/* False if no step inside the ball meets the limits. */
bool trust_step_solve(const struct trust_problem *problem, struct trust_solution *solution);
