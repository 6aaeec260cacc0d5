/* A quadratic model around an optimum, which a branch takes along from one context to the next.
 * The outputs y are the cost or its residuals, and then the constraints. With their Jacobian J,
 * weights w = (1 or 2 r, multipliers) and B ~ sum w_k y_k'', the Lagrangian has
 *
 *     gradient  J'w + B drift        Hessian  B, plus 2 J'J over the residuals
 *
 * where `drift` is the way from where J was measured to the centre. */
#pragma once

#include "master/search/core/batch.h"
#include "master/search/core/scale.h"

struct quadratic {
    const struct search_core *core;
    size_t dim, n_costs, n_outputs;
    size_t size; /* of the one block that the arrays share, which starts with the first */
    double *jacobian, *curvature, *multipliers, *drift;
};

/* The model's best step within a radius, the bounds and the constraints. */
struct quadratic_step {
    double *point;   /* the caller provides the room */
    double length;   /* in the cube */
    double gain;     /* in the cost */
    double progress; /* in the Lagrangian */
    double softest;  /* the least curvature among the directions that the cost depends on */
    double tolerance;
    bool on_edge;
};

/* Whether such a model suits the problem: it must be smooth in every parameter. */
bool quadratic_suits(const struct search_core *core);
void quadratic_init(struct quadratic *model, const struct search_core *core);
void quadratic_free(struct quadratic *model);

static inline bool quadratic_is_fit(const struct quadratic *model) {
    return model->core->problem.n_residuals > 0;
}

double quadratic_output(const struct quadratic *model, size_t row, size_t output);
double quadratic_weight(const struct quadratic *model, size_t centre, size_t output);
/* Fills and returns `way`, the offset from one row's point to another's. */
double *quadratic_way(const struct quadratic *model, size_t from, size_t to, double *way);
double quadratic_lagrangian(const struct quadratic *model, size_t row);
/* The weighted sum of the outputs' changes from the centre's row to another. */
double quadratic_weighted_change(const struct quadratic *model, size_t centre, size_t row);
/* The Lagrangian's Hessian. Of the one-sided residuals, those count that `active` marks, or without
 * it the positive ones. */
void quadratic_hessian(const struct quadratic *model, size_t centre, const bool *active,
                       double *hessian);
/* Sets the multipliers too. False if the constraints are out of reach. */
bool quadratic_step(struct quadratic *model, size_t centre, double radius,
                    struct quadratic_step *step);
/* Makes J agree with the change over the way s between two rows, less the cost's `bend`:
 *
 *     J += (y(to) - y(from) - J s) v' / v's
 *
 * where v is `along` (Gay and Schnabel 1978), or s if that is NULL (Broyden 1965). */
void quadratic_learn_change(struct quadratic *model, size_t from, size_t to, const double *along,
                            double bend);
/* Makes B agree with the Lagrangian at the end of a step that was to gain `progress`. */
void quadratic_learn_value(struct quadratic *model, size_t from, size_t to, double progress);
