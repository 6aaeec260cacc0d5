#include "master/search/core/domain.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/history.h"

enum {
    REPAIR_ROUNDS = 60,
    BOUND_TRIES = 3,
    BAND_ROUNDS = 12, /* after so many, a step may move the axes that have steps */
};
static const double band_width = 1e-8, screen_clearance = 1e-13, least_independence = 1e-6;
static const double difference_step = 1e-8, second_difference_step = 1e-4;
/* A repair overshoots by a share, which grows each round: more ends it sooner, and less keeps it
 * inside a thin band. A length that grows by a factor each round gets it past rounding. */
static const double first_overshoot = 1.0001, overshoot_growth = 0.03;
static const double first_nudge = 1e-15, nudge_growth = 1.6;

bool domain_contains(const struct search_problem *problem, const double *unit) {
    for (size_t i = 0; i < problem->dim; i++)
        if (!(unit[i] >= 0 && unit[i] <= 1))
            return false;
    return true;
}

void domain_mirror(const struct search_problem *problem, double *unit) {
    for (size_t i = 0; i < problem->dim; i++)
        unit[i] = fabs(remainder(unit[i], 2));
}

void domain_to_unit(const struct search_problem *problem, const double *point, double *unit) {
    /* Adding zero turns -0 into 0, as points are compared by their bytes. */
    for (size_t i = 0; i < problem->dim; i++)
        unit[i] = axis_to_unit(&problem->axes[i], point[i]) + 0.0;
}

void domain_snap(const struct search_problem *problem, double *unit, double *point) {
    for (size_t i = 0; i < problem->dim; i++)
        point[i] = axis_from_unit(&problem->axes[i], unit[i]);
    domain_to_unit(problem, point, unit);
}

double domain_screen(const struct search_problem *problem, const double *point, double *excesses) {
    if (problem->n_screens)
        problem->screen(problem->screen_context, point, excesses);
    return excess_sum(problem->n_screens, excesses);
}

void domain_screen_slopes(const struct search_problem *problem, const double *unit,
                          double *excesses, double *slopes) {
    size_t dim = problem->dim, count = problem->n_screens;
    double *point = NEW(double, 2 * dim + 2 * count), *snapped = point + dim;
    double *here = snapped + dim, *there = here + count;
    vector_copy(dim, snapped, unit);
    domain_snap(problem, snapped, point);
    domain_screen(problem, point, here);
    vector_copy(count, excesses, here);
    for (size_t i = 0; i < dim; i++) {
        const struct axis *axis = &problem->axes[i];
        double move = axis->step > 0 ? axis_step_size(axis, snapped[i]) : difference_step;
        double kept = point[i];
        move *= snapped[i] > 0.5 ? -1 : 1;
        point[i] = axis_from_unit(axis, snapped[i] + move);
        domain_screen(problem, point, there);
        point[i] = kept;
        for (size_t j = 0; j < count; j++) {
            double slope = (there[j] - here[j]) / move;
            slopes[j * dim + i] = isfinite(slope) ? slope : 0;
            excesses[j] += axis->step > 0 ? slopes[j * dim + i] * (unit[i] - snapped[i]) : 0;
        }
    }
    free(point);
}

void domain_screen_hessian(const struct search_problem *problem, const double *unit,
                           const double *weights, double *hessian) {
    size_t dim = problem->dim, count = problem->n_screens;
    double *moved = NEW(double, (3 + count) * dim + count), *here = moved + dim,
           *there = here + dim;
    double *slopes = there + dim, *excesses = slopes + count * dim;
    domain_screen_slopes(problem, unit, excesses, slopes);
    matrix_apply_transposed(count, dim, slopes, weights, here);
    matrix_set_identity(dim, hessian, 0);
    for (size_t i = 0; i < dim; i++) {
        if (problem->axes[i].step > 0 || unit[i] == 0 || unit[i] == 1)
            continue;
        double move = unit[i] > 0.5 ? -second_difference_step : second_difference_step;
        vector_copy(dim, moved, unit);
        moved[i] += move;
        domain_screen_slopes(problem, moved, excesses, slopes);
        matrix_apply_transposed(count, dim, slopes, weights, there);
        for (size_t k = 0; k <= i; k++)
            if (problem->axes[k].step == 0 && unit[k] > 0 && unit[k] < 1)
                hessian[i * dim + k] = hessian[k * dim + i] = (there[k] - here[k]) / move;
    }
    free(moved);
}

/* An equality is two screens in a row that leave only a sliver between them. */
static bool opens_band(size_t dim, size_t count, const double *excesses, const double *slopes,
                       size_t j) {
    double width = j + 1 < count ? -(excesses[j] + excesses[j + 1]) : 0;
    if (!(width > 0 && width <= band_width))
        return false;
    const double *slope = slopes + j * dim;
    double steepness2 = vector_dot(dim, slope, slope);
    return fabs(vector_dot(dim, slope, slope + dim) + steepness2) < least_independence * steepness2;
}

/* The shortest move that changes some linear functions by given amounts, built up one function at
 * a time by Gram-Schmidt. */
struct least_move {
    size_t dim, rank;
    double *move, *basis; /* dim, and dim + 1 rows of dim */
    bool *pinned;         /* axes that would leave the cube */
};

static void demand_change(struct least_move *least, const double *slope, double change) {
    size_t dim = least->dim;
    double *row = least->basis + least->rank * dim;
    for (size_t i = 0; i < dim; i++)
        row[i] = least->pinned[i] ? 0 : slope[i];
    double length = vector_orthonormalize(dim, row, least->rank, least->basis);
    if (least->rank == dim || !(length > least_independence * vector_length(dim, slope)))
        return;
    vector_add(dim, least->move, (change - vector_dot(dim, slope, least->move)) / length, row);
    least->rank++;
}

/* To the middle of every band, and just inside each other screen that has been broken. */
static void aim_at_bands(struct least_move *least, size_t count, const double *excesses,
                         const double *slopes, const bool *broken) {
    least->rank = 0;
    vector_fill(least->dim, least->move, 0);
    for (size_t j = 0; j < count; j++)
        if (opens_band(least->dim, count, excesses, slopes, j))
            demand_change(least, slopes + j * least->dim, (excesses[j + 1] - excesses[j]) / 2);
    for (size_t j = 0; j < count; j++)
        if (broken[j] && excesses[j] > -band_width)
            demand_change(least, slopes + j * least->dim, -excesses[j] - screen_clearance);
}

/* One Newton step onto all equalities at once, as steps onto each in turn would zigzag for ever.
 * False if there is none. */
static bool step_onto_bands(const struct search_problem *problem, double *unit,
                            const double *excesses, const double *slopes, bool *broken) {
    size_t dim = problem->dim, count = problem->n_screens;
    bool any = false, again = true;
    for (size_t j = 0; j < count; j++) {
        any |= opens_band(dim, count, excesses, slopes, j);
        broken[j] |= excesses[j] > 0;
    }
    if (!any)
        return false;
    struct least_move least = {dim, 0, NEW(double, (dim + 2) * dim), NULL, NEW(bool, dim)};
    least.basis = least.move + dim;
    for (size_t i = 0; i < dim; i++)
        least.pinned[i] = problem->axes[i].step > 0;
    while (again) {
        aim_at_bands(&least, count, excesses, slopes, broken);
        again = false;
        for (size_t i = 0; i < dim; i++)
            if (least.move[i] != 0 && unit[i] == (least.move[i] > 0 ? 1 : 0))
                again = least.pinned[i] = true;
    }
    vector_add(dim, unit, 1, least.move);
    vector_clamp_to_cube(dim, unit);
    free(least.move);
    free(least.pinned);
    return least.rank > 0;
}

/* Newton steps onto the most broken screen. They overshoot more each round, which ends the
 * zigzag between two screens and carries a point over the axes' steps. */
bool domain_repair(const struct search_problem *problem, double *unit) {
    size_t dim = problem->dim, count = problem->n_screens;
    vector_clamp_to_cube(dim, unit);
    if (!count)
        return true;
    double *point = NEW(double, (2 + count) * dim + count), *snapped = point + dim;
    double *slopes = snapped + dim, *excesses = slopes + count * dim;
    bool allowed = false, *broken = NEW(bool, count);
    for (int round = 0; round < REPAIR_ROUNDS; round++) {
        vector_copy(dim, snapped, unit);
        domain_snap(problem, snapped, point);
        allowed = domain_screen(problem, point, excesses) == 0;
        if (allowed)
            break;
        domain_screen_slopes(problem, snapped, excesses, slopes);
        if (round % BAND_ROUNDS != BAND_ROUNDS - 1 &&
            step_onto_bands(problem, unit, excesses, slopes, broken))
            continue;
        size_t worst = 0;
        for (size_t j = 1; j < count; j++)
            worst = excesses[j] > excesses[worst] ? j : worst;
        double *slope = slopes + worst * dim;
        for (size_t i = 0; i < dim; i++)
            slope[i] *= snapped[i] != (slope[i] > 0 ? 0 : 1);
        double steepness = vector_length(dim, slope);
        if (!(steepness > 0 && excesses[worst] > 0))
            break;
        double distance =
            excesses[worst] / steepness * (first_overshoot + overshoot_growth * round) +
            first_nudge * pow(nudge_growth, round);
        vector_add(dim, unit, -distance / steepness, slope);
        vector_clamp_to_cube(dim, unit);
    }
    free(broken);
    free(point);
    return allowed;
}

/* A screen without a slope, such as a count of the parameters in use, is often met only on the
 * bounds. So a point that cannot be repaired goes onto them, a coordinate at a time. */
bool domain_draw(const struct search_problem *problem, struct rng *rng, double *unit) {
    rng_uniforms(rng, problem->dim, unit);
    bool allowed = domain_repair(problem, unit);
    double upper_share = allowed ? 0 : (double)rng_below(rng, 3) / 2;
    for (size_t tries = 0; !allowed && tries < BOUND_TRIES * problem->dim; tries++) {
        unit[rng_below(rng, problem->dim)] = rng_uniform(rng) < upper_share;
        double *point = NEW(double, problem->dim + problem->n_screens);
        domain_snap(problem, unit, point);
        allowed = domain_screen(problem, point, point + problem->dim) == 0;
        free(point);
    }
    return allowed;
}

double domain_coarsest_step(const struct search_problem *problem) {
    double coarsest = 0;
    for (size_t i = 0; i < problem->dim; i++)
        coarsest = fmax(coarsest, axis_step_size(&problem->axes[i], 0.5));
    return coarsest;
}

double domain_size(const struct search_problem *problem) {
    double size = 1;
    for (size_t i = 0; i < problem->dim; i++)
        size *= axis_levels(&problem->axes[i]);
    return size;
}

bool domain_is_finite(const struct search_problem *problem) {
    return isfinite(domain_size(problem));
}

void domain_point_at(const struct search_problem *problem, uint64_t index, double *unit) {
    for (size_t i = 0; i < problem->dim; i++) {
        const struct axis *axis = &problem->axes[i];
        uint64_t levels = (uint64_t)axis_levels(axis);
        unit[i] = axis_to_unit(axis, axis_level(axis, (double)(index % levels)));
        index /= levels;
    }
}
