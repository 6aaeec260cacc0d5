#include "master/search/basins/sameness.h"

#include "master/search/basins/shortlist.h"

#include <stdlib.h>

/* For each parameter. More drops more repeats, and more close neighbours. */
static const double default_reach = 0.05;
/* Fewer levels than this are alternatives rather than a scale. */
enum { LEAST_ORDERED_LEVELS = 6 };
/* Along a valley that crosses steps, the other parameters move at most this many times as far. */
static const double steepest_stairs = 3;
/* An axis with this many times the levels can follow the steps of another. */
static const double much_finer = 3;
/* Two converged points at one optimum agree to within this many tolerances. */
static const double agreement = 1000;
/* A flat entry has been shown to have equals this far away, so a tie there is one of them. */
static const double flat_reach = 0.15;
/* Equal to the last bit and this close, two points lie on one plateau of a rounded output. */
static const double rounding_plateau = 0.005;

double sameness_default_reach(const struct search_core *core) {
    double separation = core->problem.options.separation;
    return separation > 0 ? separation : default_reach * sqrt((double)core->problem.dim);
}

double sameness_reach_in_list(const struct search_core *core, size_t count,
                              const struct optimum *list, size_t index) {
    double reach = sameness_default_reach(core);
    for (size_t i = 0; i < count; i++)
        if (i != index)
            reach = fmin(reach, core_distance(core, list[index].row, list[i].row) / 2);
    return reach;
}

static bool is_ordered(const struct axis *axis) {
    return axis->step > 0 && axis_levels(axis) >= LEAST_ORDERED_LEVELS;
}

bool sameness_has_stairs(const struct search_problem *problem, size_t axis) {
    for (size_t i = 0; i < problem->dim && is_ordered(&problem->axes[axis]); i++)
        if (axis_levels(&problem->axes[i]) > much_finer * axis_levels(&problem->axes[axis]))
            return true;
    return false;
}

double sameness_stair_length(const struct search_core *core, size_t row, size_t other) {
    const double *here = history_point(&core->history, row);
    const double *there = history_point(&core->history, other);
    double sum = 0;
    for (size_t i = 0; i < core->problem.dim; i++) {
        const struct axis *axis = &core->problem.axes[i];
        if (axis->step == 0 || here[i] == there[i] || core->effects[i] == EFFECT_NONE)
            continue;
        if (!is_ordered(axis) ||
            axis_neighbour(axis, here[i], there[i] > here[i] ? 1 : -1) != there[i])
            return 0;
        sum += pow(here[i] - there[i], 2);
    }
    return sqrt(sum);
}

static double tie_margin(const struct optimum *first, const struct optimum *second) {
    return fmax(first->tolerance, second->tolerance) + shortlist_noise_margin(first, second);
}

bool sameness_holds(const struct search_core *core, const struct claim *better,
                    const struct claim *worse) {
    const struct optimum *first = &better->optimum, *second = &worse->optimum;
    double distance = core_distance(core, first->row, second->row);
    /* A valley that runs across a parameter's steps has a best point on each of them. */
    if (distance <=
        hypot(1, steepest_stairs) * sameness_stair_length(core, first->row, second->row))
        return true;
    if (first->reward == second->reward && distance <= rounding_plateau)
        return true;
    bool agree = first->reward - second->reward <= agreement * tie_margin(first, second);
    if (agree && second->flat && !first->flat && distance <= flat_reach)
        return true;
    if (!second->converged)
        return distance <= worse->reach;
    if (agree)
        return distance <= (first->converged ? fmax(better->reach, worse->reach) : better->reach);
    return !first->converged && distance <= better->reach / 4;
}

static int compare_claims(const void *left, const void *right) {
    const struct claim *first = left, *second = right;
    return shortlist_compare(&first->optimum, &second->optimum);
}

/* An unfinished entry at a converged optimum takes its marks, and its place if they tie. */
static void inherit(struct claim *better, const struct claim *converged) {
    struct optimum own = better->optimum;
    double gain = own.reward - converged->optimum.reward;
    bool ties = gain <= tie_margin(&own, &converged->optimum);
    if (!ties && (own.repeats > 1 || gain > SLIGHT_GAIN * converged->optimum.tolerance))
        return;
    *better = *converged;
    better->optimum.row = ties ? better->optimum.row : own.row;
    better->optimum.reward = ties ? better->optimum.reward : own.reward;
}

size_t sameness_keep_distinct(const struct search_core *core, size_t count, struct claim *claims) {
    size_t kept = 0;
    qsort(claims, count, sizeof *claims, compare_claims);
    for (const struct claim *claim = claims; claim < claims + count; claim++) {
        struct claim *twin = claims;
        while (twin < claims + kept && !sameness_holds(core, twin, claim))
            twin++;
        if (twin == claims + kept)
            claims[kept++] = *claim;
        else if (claim->optimum.converged && !twin->optimum.converged)
            inherit(twin, claim);
        else if (twin->optimum.reward - claim->optimum.reward <=
                 tie_margin(&twin->optimum, &claim->optimum))
            twin->optimum.flat |= claim->optimum.flat;
    }
    return kept;
}
