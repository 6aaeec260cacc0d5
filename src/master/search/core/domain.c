#include "master/search/core/domain.h"

#include "common/base/memory.h"
#include "master/search/core/history.h"
#include "master/search/numerics/linalg.h"

enum { REPAIR_ROUNDS = 60 };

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

double domain_neighbour(const struct axis *axis, double unit, int count) {
    double level = round((axis_from_unit(axis, unit) - axis->min) / axis->step) + count;
    return axis_to_unit(axis, axis_level(axis, clamp(level, 0, axis_levels(axis) - 1)));
}

/* The slope of one screen along each axis on which the point can move downhill, else zero. */
static void screen_slope(const struct search_problem *problem, const double *unit, double *point,
                         size_t screen, double *excesses, double *slope) {
    double excess = excesses[screen];
    for (size_t i = 0; i < problem->dim; i++) {
        const struct axis *axis = &problem->axes[i];
        int side = unit[i] > 0.5 ? -1 : 1;
        double moved =
            axis->step > 0 ? domain_neighbour(axis, unit[i], side) : unit[i] + side * 1e-7;
        double kept = point[i];
        point[i] = axis_from_unit(axis, moved);
        domain_screen(problem, point, excesses);
        point[i] = kept;
        slope[i] = (excesses[screen] - excess) / (moved - unit[i]);
        if (!isfinite(slope[i]) || unit[i] == (slope[i] > 0 ? 0 : 1))
            slope[i] = 0;
    }
}

/* Newton steps onto the most broken screen. They overshoot more each round, which ends the
 * zigzag between two screens and carries a point over the axes' steps. */
bool domain_repair(const struct search_problem *problem, double *unit) {
    size_t dim = problem->dim;
    vector_clamp_to_cube(dim, unit);
    if (!problem->n_screens)
        return true;
    double *point = NEW(double, 3 * dim + problem->n_screens), *snapped = point + dim;
    double *slope = snapped + dim, *excesses = slope + dim;
    bool allowed = false;
    for (int round = 0; round < REPAIR_ROUNDS; round++) {
        vector_copy(dim, snapped, unit);
        domain_snap(problem, snapped, point);
        allowed = domain_screen(problem, point, excesses) == 0;
        if (allowed)
            break;
        size_t worst = 0;
        for (size_t i = 1; i < problem->n_screens; i++)
            worst = excesses[i] > excesses[worst] ? i : worst;
        double excess = excesses[worst];
        screen_slope(problem, snapped, point, worst, excesses, slope);
        double steepness = sqrt(vector_dot(dim, slope, slope));
        if (!(steepness > 0 && excess > 0))
            break;
        double distance = excess / steepness * (1.0001 + 0.03 * round) + 1e-15 * pow(1.6, round);
        vector_add(dim, unit, -distance / steepness, slope);
        vector_clamp_to_cube(dim, unit);
    }
    free(point);
    return allowed;
}

double domain_size(const struct search_problem *problem) {
    double size = 1;
    for (size_t i = 0; i < problem->dim; i++)
        size *= axis_levels(&problem->axes[i]);
    return size;
}

void domain_point_at(const struct search_problem *problem, uint64_t index, double *unit) {
    for (size_t i = 0; i < problem->dim; i++) {
        const struct axis *axis = &problem->axes[i];
        uint64_t levels = (uint64_t)axis_levels(axis);
        unit[i] = axis_to_unit(axis, axis_level(axis, (double)(index % levels)));
        index /= levels;
    }
}
