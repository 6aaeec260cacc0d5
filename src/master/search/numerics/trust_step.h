/* The trust-region subproblem in the Hessian's eigenvectors, with linear limits:
 *
 *     minimise g's + s' diag(h) s / 2   subject to   |s| <= 1,  N s <= room
 *
 * The ball is replaced by a damping that is added to h (Moré and Sorensen 1983). For each damping
 * the limits are met by Lawson and Hanson's active-set method on the dual problem. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct trust_problem {
    size_t dim, n_limits;
    const double *gradient;
    const double *curvatures;
    const double *normals; /* n_limits x dim */
    const double *room;
    /* The first limits are not kept but cost half the squared distance beyond them. */
    size_t n_soft;
};

struct trust_solution {
    double *step;        /* dim; the caller provides the room */
    double *multipliers; /* n_limits; the caller provides the room */
    double damping;
    bool on_edge; /* the ball cut the step short */
};

/* False if no step inside the ball meets the limits. */
bool trust_step_solve(const struct trust_problem *problem, struct trust_solution *solution);
