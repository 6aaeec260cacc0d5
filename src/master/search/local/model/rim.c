#include "master/search/local/model/rim.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <lapacke.h>

/* The radius of curvature that a rim is expected to have, in the cube. Less follows a winding rim,
 * and learns a straight one more slowly. */
static const double bend_radius = 1;
/* What the sphere leaves unexplained, as a share of that curvature. */
static const double misfit_share = 0.15;
/* Draws are this many of the barrier's standard deviations wide. Wider ones are surer not to stop
 * early, and fail more often. */
static const double draw_width = 0.6;
/* The failures together weigh this many times the successes, which would otherwise press the rim
 * against them. More fails less often, and approaches the rim more slowly. */
static const double failures_weight = 3;
/* The rim is expected within a few units, and a draw keeps this share of the centre's clearance. */
static const double offset_precision = 0.1, least_clearance = 0.25;
/* Each stage narrows the slack by this factor. */
static const double narrowing = 0.2;
enum { STAGES = 12, NEWTON_STEPS = 3 };

/* Sample i asks that z = side_i' w >= 0, up to a Gaussian slack s. Eliminating that from the
 * barrier -log(z + slack) + slack^2 / 2 s^2 leaves the slope -1 / u, u = (z + sqrt(z^2 + 4 s^2))
 * / 2. */
struct cuts {
    size_t size, count, n_successes;
    double *sides; /* count x size, scaled by each sample's distance */
    double *slacks;
    double *priors; /* the precision of each coefficient */
    double least_slack, failure_weight;
};

static void add_cuts(struct cuts *cuts, const struct local_model *model,
                     const struct row_list *list, double sign) {
    size_t dim = model->dim;
    double bend = model->near->fitted.unit / bend_radius;
    for (size_t i = 0; i < list->count; i++) {
        double *side = cuts->sides + cuts->count * cuts->size;
        local_model_whiten(model, history_point(&model->core->history, list->rows[i]), side);
        double length = vector_length(dim, side), scale = sign / (length + 1e-3);
        side[dim] = length * length;
        side[dim + 1] = -1;
        for (size_t k = 0; k < cuts->size; k++)
            side[k] *= scale;
        cuts->slacks[cuts->count++] = misfit_share * bend * length * length * fabs(scale);
    }
}

/* Returns the barrier's value. The gradient and Hessian are optional, as a pair. */
static double barrier(const struct cuts *cuts, const double *w, double *gradient, double *hessian) {
    size_t size = cuts->size;
    double value = 0;
    if (gradient)
        matrix_set_identity(size, hessian, 0);
    for (size_t k = 0; k < size; k++) {
        value += cuts->priors[k] * w[k] * w[k] / 2;
        if (gradient) {
            gradient[k] = cuts->priors[k] * w[k];
            hessian[k * size + k] = cuts->priors[k];
        }
    }
    for (size_t i = 0; i < cuts->count; i++) {
        const double *side = cuts->sides + i * size;
        double z = vector_dot(size, side, w), slack = fmax(cuts->slacks[i], cuts->least_slack);
        double root = hypot(z, 2 * slack),
               u = z > 0 ? (z + root) / 2 : 2 * slack * slack / (root - z);
        double weight = i < cuts->n_successes ? 1 : cuts->failure_weight;
        value += weight * (pow(slack / u, 2) / 2 - log(u));
        if (gradient) {
            vector_add(size, gradient, -weight / u, side);
            matrix_add_outer(size, hessian, weight / (u * root), side);
        }
    }
    return value;
}

/* One step of Newton's method with backtracking. Leaves the Hessian's Cholesky factor. */
static bool newton_step(const struct cuts *cuts, double *w, double *step, double *factor) {
    int size = (int)cuts->size;
    double value = barrier(cuts, w, step, factor);
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', size, 1, factor, size, step, size))
        return false;
    vector_add(cuts->size, w, -1, step);
    for (int halvings = 1; halvings < 30 && !(barrier(cuts, w, NULL, NULL) <= value); halvings++)
        vector_add(cuts->size, w, ldexp(1, -halvings), step);
    return true;
}

void rim_draw(struct rim *rim, const struct local_model *model) {
    const struct neighbourhood *near = model->near;
    size_t dim = model->dim, size = dim + 2, most = near->samples.count + near->failures.count;
    struct cuts cuts = {size, .sides = NEW(double, most *(size + 1) + size)};
    cuts.slacks = cuts.sides + most * size;
    cuts.priors = cuts.slacks + most;
    double *step = NEW(double, (size + 1) * size), *factor = step + size, *w = rim->coefficients;
    add_cuts(&cuts, model, &near->samples, -1);
    cuts.n_successes = cuts.count;
    cuts.failure_weight =
        fmax(1, failures_weight * (double)cuts.count / (double)near->failures.count);
    add_cuts(&cuts, model, &near->failures, 1);
    /* A precision of one for each cut makes |a| about 1. */
    vector_fill(dim, cuts.priors, (double)most);
    cuts.priors[dim] = pow(bend_radius / near->fitted.unit, 2);
    cuts.priors[dim + 1] = offset_precision;
    vector_fill(size, w, 0);
    rim->active = true;
    for (int round = 0; round < STAGES * NEWTON_STEPS && rim->active; round++) {
        int stage = round / NEWTON_STEPS;
        cuts.least_slack = pow(narrowing, stage);
        rim->active = newton_step(&cuts, w, step, factor);
    }
    double clearance = fmax(w[dim + 1], 0);
    rng_normals(&model->core->rng, size, step);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, (int)size, factor, (int)size,
                step, 1);
    vector_add(size, w, draw_width, step);
    /* The centre has succeeded. */
    w[dim + 1] = fmax(w[dim + 1], least_clearance * clearance);
    free(cuts.sides);
    free(step);
}

double rim_excess(const struct rim *rim, size_t dim, const double *white, double *gradient) {
    const double *w = rim->coefficients;
    for (size_t i = 0; gradient && i < dim; i++)
        gradient[i] = w[i] + 2 * w[dim] * white[i];
    return vector_dot(dim, w, white) + w[dim] * vector_dot(dim, white, white) - w[dim + 1];
}
