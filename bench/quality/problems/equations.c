/* Systems of equations with many roots: mix * p(y) = 0. The coordinates y are a rotated and bent
 * copy of x, and each p_i depends on y_i alone, so the roots are known exactly. */
#include "families.h"
#include "geometry.h"

#include "common/base/memory.h"

#include <math.h>

struct system {
    size_t dim;
    size_t n_forks; /* the first equations, which have two roots each */
    bool exact;     /* whether the residuals vanish at the roots */
    double centre[PROBLEM_MAX_DIM], phase[PROBLEM_MAX_DIM], roots[PROBLEM_MAX_DIM][2];
    double dip; /* where the first equation nearly has a third root: the poorer optima */
    double rotation[PROBLEM_MAX_DIM * PROBLEM_MAX_DIM], mix[PROBLEM_MAX_DIM * PROBLEM_MAX_DIM];
};

#define MISFIT 0.5

static double bend(const struct system *system, size_t i, const double *z) {
    return i ? 0.5 * sin(0.9 * z[i - 1] + system->phase[i]) : 0;
}

static double equation(const struct system *system, size_t i, double y) {
    if (i >= system->n_forks)
        return y + 0.02 * y * y * y;
    double fork = (y - system->roots[i][0]) * (y - system->roots[i][1]) / sqrt(4 + y * y);
    double from_dip = (y - system->dip) * (y - system->dip);
    return i ? fork : fork * (0.15 + from_dip) / (2 + from_dip);
}

static double evaluate(const struct problem *problem, const double *x, double *residuals) {
    const struct system *system = problem->instance;
    size_t dim = system->dim;
    double offset[PROBLEM_MAX_DIM] = {0}, z[PROBLEM_MAX_DIM], p[PROBLEM_MAX_DIM] = {0};
    for (size_t i = 0; i < dim; i++)
        offset[i] = x[i] - system->centre[i];
    transform(dim, system->rotation, offset, z);
    for (size_t i = 0; i < dim; i++)
        p[i] = equation(system, i, z[i] + bend(system, i, z));
    transform(dim, system->mix, p, residuals);
    double sum = vector_dot(dim, residuals, residuals);
    if (system->exact)
        return -sum;
    /* A target that cannot be met, and whose curvature Gauss-Newton steps do not see. */
    residuals[dim] = MISFIT + log1p(0.2 * vector_dot(dim, p, p));
    return -sum - residuals[dim] * residuals[dim];
}

/* Bit i of `choice` picks the root of equation i. Returns whether it is well inside the box. */
static bool find_root(const struct system *system, size_t choice, double *x) {
    size_t dim = system->dim;
    double z[PROBLEM_MAX_DIM] = {0};
    bool inside = true;
    for (size_t i = 0; i < dim; i++)
        z[i] = (i < system->n_forks ? system->roots[i][choice >> i & 1] : 0) - bend(system, i, z);
    for (size_t j = 0; j < dim; j++) {
        x[j] = system->centre[j];
        for (size_t i = 0; i < dim; i++)
            x[j] += system->rotation[i * dim + j] * z[i];
        inside &= fabs(x[j]) < 4.7;
    }
    return inside;
}

static void draw_coordinates(struct system *system, struct rng *rng) {
    draw_rotation(rng, system->dim, system->rotation);
    for (size_t i = 0; i < system->dim; i++) {
        system->centre[i] = draw_between(rng, -2, 2);
        system->phase[i] = draw_between(rng, 0, 2 * M_PI);
        system->roots[i][0] = draw_between(rng, -2.8, -1.5);
        system->roots[i][1] = i ? draw_between(rng, 1, 2.5) : draw_between(rng, 0.2, 0.8);
    }
    system->dip = draw_between(rng, 2.6, 3.2);
    /* Unless the forks straddle the box, one root's basin fills it. */
    for (size_t i = 0; i < system->n_forks; i++) {
        const double *row = system->rotation + i * system->dim;
        double middle = (system->roots[i][0] + system->roots[i][1]) / 2;
        double shift =
            vector_dot(system->dim, row, system->centre) + middle + draw_between(rng, -0.4, 0.4);
        for (size_t j = 0; j < system->dim; j++)
            system->centre[j] -= shift * row[j];
    }
}

static void draw_system(struct problem *problem, struct rng *rng, bool exact) {
    struct system *system = NEW(struct system, 1);
    size_t dim = problem->dim;
    system->dim = dim;
    system->n_forks = (size_t)lround(log2((double)problem->n_optima));
    system->exact = exact;
    draw_rotation(rng, dim, system->mix);
    stretch_rows(dim, 10, system->mix);
    problem->optima = NEW(double, problem->n_optima *dim);
    for (bool inside = false; !inside;) {
        draw_coordinates(system, rng);
        inside = true;
        for (size_t k = 0; k < problem->n_optima; k++)
            inside &= find_root(system, k, problem->optima + k * dim);
    }
    problem->instance = system;
    problem->evaluate = evaluate;
}

void draw_roots(struct problem *problem, struct rng *rng) {
    draw_system(problem, rng, true);
}

void draw_fit(struct problem *problem, struct rng *rng) {
    draw_system(problem, rng, true);
    problem->n_residuals = problem->dim;
}

void draw_misfit(struct problem *problem, struct rng *rng) {
    draw_system(problem, rng, false);
    problem->n_residuals = problem->dim + 1;
    problem->best = -MISFIT * MISFIT;
}
