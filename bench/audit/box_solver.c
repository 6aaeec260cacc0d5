#include "box_solver.h"

#include "unit_cube.h"

#include <nlopt.h>
#include <string.h>

#define DIFFERENCE_STEP 1e-7 /* in the unit cube */
/* SLSQP nears a curved limit from outside, so it aims this share of the radius inside. */
#define INSET 1e-7
#define HUGE_SCALED 1e9 /* stands for a value that is not finite */

enum { MOST_FUNCTIONS = 1 + MOST_LIMITS, EVALUATIONS_AN_AXIS = 30 };

/* The solver's variables z span [-1, 1] over the box. Function 0 is the objective, and the others
 * are the limits. Each is scaled to a slope of 1 at the centre. */
struct box {
    const struct posed *posed;
    const struct spot *centre;
    double radius;
    size_t n, axis[MOST_PARAMETERS];
    double lower[MOST_PARAMETERS], upper[MOST_PARAMETERS];
    double scales[MOST_FUNCTIONS], offsets[MOST_FUNCTIONS];
    struct spot best;

    /* NLopt asks for the objective and then for the limits at the same z. */
    double values[MOST_FUNCTIONS], slopes[MOST_FUNCTIONS][MOST_PARAMETERS];
};

static void evaluate(struct box *box, const double *z, double *values) {
    struct spot spot = *box->centre;
    for (size_t j = 0; j < box->n; j++) {
        size_t i = box->axis[j];
        spot.x[i] = shifted(&box->posed->axes[i], spot.x[i], isnan(z[j]) ? 0 : box->radius * z[j]);
    }
    posed_examine(box->posed, &spot, values + 1);
    values[0] = spot.objective;
    if (spot.allowed && (!box->best.allowed || spot.objective < box->best.objective))
        box->best = spot;
    for (size_t k = 0; k <= box->posed->n_limits; k++) {
        values[k] = values[k] / box->scales[k] + box->offsets[k];
        values[k] = isfinite(values[k]) ? values[k] : HUGE_SCALED;
    }
}

static void differentiate(struct box *box, const double *z) {
    double moved[MOST_PARAMETERS], below[MOST_FUNCTIONS], above[MOST_FUNCTIONS];
    double step = fmin(DIFFERENCE_STEP / box->radius, 0.01);
    memcpy(moved, z, box->n * sizeof *z);
    for (size_t j = 0; j < box->n; j++) {
        double low = fmax(z[j] - step, box->lower[j]), high = fmin(z[j] + step, box->upper[j]);
        moved[j] = low;
        evaluate(box, moved, below);
        moved[j] = high;
        evaluate(box, moved, above);
        moved[j] = z[j];
        for (size_t k = 0; k <= box->posed->n_limits; k++)
            box->slopes[k][j] = (above[k] - below[k]) / (high - low);
    }
}

static double objective(unsigned n, const double *z, double *slope, void *context) {
    struct box *box = context;
    evaluate(box, z, box->values);
    if (slope) {
        differentiate(box, z);
        memcpy(slope, box->slopes[0], n * sizeof *slope);
    }
    return box->values[0];
}

static void limits(unsigned m, double *values, unsigned n, const double *z, double *slopes,
                   void *context) {
    const struct box *box = context;
    (void)z;
    memcpy(values, box->values + 1, m * sizeof *values);
    for (size_t k = 0; slopes && k < m; k++)
        memcpy(slopes + k * n, box->slopes[1 + k], n * sizeof *slopes);
}

static void scale_functions(struct box *box, const double *z) {
    size_t count = 1 + box->posed->n_limits;
    for (size_t k = 0; k < count; k++)
        box->scales[k] = 1;
    differentiate(box, z);
    for (size_t k = 0; k < count; k++) {
        double norm = 0;
        for (size_t j = 0; j < box->n; j++)
            norm = hypot(norm, box->slopes[k][j]);
        box->scales[k] = isnormal(norm) ? norm : 1;
        box->offsets[k] = isnormal(norm) ? INSET : 0;
    }
    box->offsets[0] = -box->centre->objective / box->scales[0];
}

struct spot solve_in_box(const struct posed *posed, const struct spot *centre, axis_set moving,
                         double radius) {
    struct box box = {posed, centre, radius, .best = *centre};
    double z[MOST_PARAMETERS] = {0}, least;
    for (size_t i = 0; i < posed->source->dim; i++) {
        if (!(moving >> i & 1))
            continue;
        double unit = fmin(fmax(axis_to_unit(&posed->axes[i], centre->x[i]), 0), 1);
        box.lower[box.n] = fmax(-1, -unit / radius);
        box.upper[box.n] = fmin(1, (1 - unit) / radius);
        box.axis[box.n++] = i;
    }
    if (!box.n || !isfinite(centre->objective))
        return *centre;
    scale_functions(&box, z);

    nlopt_opt solver = nlopt_create(NLOPT_LD_SLSQP, (unsigned)box.n);
    nlopt_set_min_objective(solver, objective, &box);
    nlopt_add_inequality_mconstraint(solver, (unsigned)posed->n_limits, limits, &box, NULL);
    nlopt_set_lower_bounds(solver, box.lower);
    nlopt_set_upper_bounds(solver, box.upper);
    nlopt_set_xtol_abs1(solver, 1e-9);
    nlopt_set_maxeval(solver, (int)(EVALUATIONS_AN_AXIS * (box.n + 1)));
    /* However it ends, the best point that it met stands. */
    nlopt_optimize(solver, z, &least);
    nlopt_destroy(solver);
    return box.best;
}
