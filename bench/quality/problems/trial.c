#include "trial.h"

#include "geometry.h"

#include "common/base/memory.h"

#include <string.h>

#define NOISE_STREAM (UINT64_C(1) << 41)

struct trial *trial_open(const char *name, uint64_t seed, const char *cec_data,
                         struct error *error) {
    struct problem problem;
    if (!problem_open(&problem, name, seed, cec_data, error))
        return NULL;
    struct trial trial = {.dim = problem.dim,
                          .n_residuals = problem.n_residuals,
                          .n_optima = problem.n_optima,
                          .budget = problem.budget,
                          .noise = problem.noise,
                          .hit_at = NEW(size_t, problem.n_optima),
                          .problem = problem,
                          .rng = rng_make(seed, NOISE_STREAM),
                          .hit_points = NEW(double, problem.n_optima *problem.dim)};
    return memory_clone(&trial, 1, sizeof trial);
}

void trial_close(struct trial *trial) {
    problem_close(&trial->problem);
    free(trial->hit_at);
    free(trial->hit_points);
    free(trial);
}

static const double *nearest_optimum(const struct problem *problem, const double *x) {
    size_t dim = problem->dim;
    const double *nearest = problem->optima;
    for (size_t k = 1; k < problem->n_optima; k++)
        if (vector_distance2(dim, x, problem->optima + k * dim) < vector_distance2(dim, x, nearest))
            nearest = problem->optima + k * dim;
    return nearest;
}

/* Adds x to the hits if it is a new one. */
static bool add_hit(const struct problem *problem, const double *x, double reward, double *hits,
                    size_t n_hits) {
    size_t dim = problem->dim;
    if (!(reward >= problem->best - problem->accuracy) || n_hits == problem->n_optima)
        return false;
    const double *place = problem->optima ? nearest_optimum(problem, x) : x;
    for (size_t k = 0; k < n_hits; k++)
        if (vector_distance2(dim, place, hits + k * dim) <= problem->radius * problem->radius)
            return false;
    memcpy(hits + n_hits * dim, place, dim * sizeof(double));
    return true;
}

double trial_evaluate(struct trial *trial, const double *x, double *residuals) {
    double reward = trial->problem.evaluate(&trial->problem, x, residuals), normal = 0;
    trial->evaluations++;
    if (add_hit(&trial->problem, x, reward, trial->hit_points, trial->n_hits))
        trial->hit_at[trial->n_hits++] = trial->evaluations;
    if (trial->noise > 0)
        rng_normals(&trial->rng, 1, &normal);
    return reward + trial->noise * normal;
}

double trial_unit_cost(struct trial *trial, const double *unit, double *residuals) {
    double x[PROBLEM_MAX_DIM];
    for (size_t i = 0; i < trial->dim; i++)
        x[i] = axis_from_unit(&trial->problem.axes[i], unit[i]);
    return -trial_evaluate(trial, x, residuals);
}

size_t trial_count_hits(const struct trial *trial, size_t count, const double *points) {
    const struct problem *problem = &trial->problem;
    double *hits = NEW(double, problem->n_optima * problem->dim), residuals[PROBLEM_MAX_RESIDUALS];
    size_t n_hits = 0;
    for (const double *x = points; x < points + count * problem->dim; x += problem->dim)
        n_hits += add_hit(problem, x, problem->evaluate(problem, x, residuals), hits, n_hits);
    free(hits);
    return n_hits;
}
