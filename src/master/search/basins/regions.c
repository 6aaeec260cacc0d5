#include "master/search/basins/regions.h"

#include "master/search/core/domain.h"

/* Members that make a region well known. */
enum { ENOUGH_MEMBERS = 40 };
/* Under noise the top of any peak is flat for some way: this far for each parameter. */
static const double least_noisy_gap = 0.25;
/* A point with a coarse tolerance ties with a far better one. So members must also agree within
 * this many of the finer one's margins. Flatness seen at a far coarser one is not inherited. */
static const double finer_margins = 10, far_coarser = 100;
/* In shifts from the optimum: a descent that ends beyond these has stayed where it was put, and one
 * beyond the last has found another optimum. */
static const double short_stay = 0.15, long_stay = 0.4, far_landing = 3;
/* Returns to a point this close count for the optimum that replaces it. */
static const double very_point = 1e-4;

static bool agree_finely(const struct registry *registry, size_t index, size_t other) {
    return fabs(registry->basins[index].is.reward - registry->basins[other].is.reward) <=
           finer_margins * fmin(registry_tie_margin(registry, index, index),
                                registry_tie_margin(registry, other, other));
}

bool regions_join(struct registry *registry, size_t basin, size_t other) {
    struct basin *newer = &registry->basins[basin], *older = &registry->basins[other];
    double gap = newer->noise.reward > 0 || newer->noise.random
                     ? least_noisy_gap * sqrt((double)registry->core->problem.dim)
                     : 2 * MEMBER_GAP;
    if (older->is.state != BASIN_CONVERGED || !registry_ties(registry, basin, other) ||
        !agree_finely(registry, basin, other) ||
        core_distance(registry->core, newer->row, older->row) < gap)
        return false;
    if (older->flat.region == NO_BASIN)
        older->flat.region = newer->flat.region == NO_BASIN ? other : newer->flat.region;
    if (newer->flat.region == NO_BASIN)
        registry->basins[older->flat.region].flat.members++;
    newer->flat.region = older->flat.region;
    newer->flat.extent = older->flat.extent = FLAT_FAR;
    registry->seen.flat_reward = fmax(registry->seen.flat_reward, newer->is.reward);
    registry->seen.flats++;
    return true;
}

void regions_inherit(struct registry *registry, size_t index, size_t other) {
    struct basin *heir = &registry->basins[index], *known = &registry->basins[other];
    if (heir->flat.region != NO_BASIN ||
        basin_tolerance(known) > far_coarser * basin_tolerance(heir))
        return;
    heir->flat = known->flat;
    if (core_distance(registry->core, heir->row, known->row) >= very_point)
        heir->flat.came_back = 0;
}

/* With fewer targets than free parameters, an exact fit lies on a continuum of them. */
static bool is_underdetermined(const struct search_core *core, const struct basin *basin) {
    const struct search_problem *problem = &core->problem;
    const double *point = history_point(&core->history, basin->row);
    size_t free_axes = 0;
    for (size_t i = 0; i < problem->dim; i++)
        free_axes += problem->axes[i].step == 0 && point[i] > 0 && point[i] < 1 &&
                     core->effects[i] != EFFECT_NONE;
    return problem->n_residuals && !problem->groups &&
           problem->n_residuals - problem->n_one_sided < free_axes &&
           -basin->is.reward <= basin_tolerance(basin);
}

void regions_review(struct registry *registry, size_t index) {
    struct basin *basin = &registry->basins[index];
    /* A flat optimum that no straight line joins to its neighbour lies on a curve. */
    if (!is_underdetermined(registry->core, basin) &&
        (basin->flat.extent != FLAT_FAR || basin->flat.region != NO_BASIN))
        return;
    size_t known = registry->curved_region;
    if (known == NO_BASIN ||
        (registry_better(registry, index, known) && !registry_ties(registry, index, known)))
        known = registry->curved_region = index;
    basin->flat.extent = FLAT_FAR;
    basin->flat.returns = basin->flat.came_back = 0;
    basin->flat.region = registry_ties(registry, index, known) ? known : index;
    registry->seen.flats++;
}

/* The check needs a parameter to shift. By policy it needs the default tolerance, as a coarser one
 * ends a narrow policy at once. */
bool regions_can_check(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    return !basin->noise.random &&
           (!basin->estimate.population || registry->core->problem.options.tolerance == 0) &&
           !domain_is_finite(&registry->core->problem);
}

enum check regions_next_check(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    bool suspect = registry->curved_region != NO_BASIN || basin->flat.extent == FLAT_NEARBY;
    if (basin->flat.extent == FLAT_FAR || !regions_can_check(registry, index) ||
        basin->flat.returns >= (suspect ? RETURNS_AMONG_FLATS : RETURNS))
        return NO_CHECK;
    return basin->flat.extent == FLAT_NEARBY ? CHECK_FAR : CHECK_NEARBY;
}

bool regions_judge(struct registry *registry, const struct check_result *result) {
    size_t index = result->basin, landed = result->landed;
    struct basin *basin = &registry->basins[index];
    bool is_long = result->check == CHECK_FAR, ties = registry_ties(registry, index, landed);
    double gap = core_distance(registry->core, basin->row, registry->basins[landed].row) /
                 (is_long ? LONG_SHIFT : SHORT_SHIFT);
    if (!is_long && !ties && registry_is_current(registry, index, basin->row) &&
        registry_clearly_better(registry, landed, index)) {
        registry_settle(registry, index, BASIN_MERGED);
        return true;
    }
    /* One that slides onto a continuum ends nearer to its start than the optimum is. */
    bool slid = core_distance(registry->core, result->start, registry->basins[landed].row) <
                core_distance(registry->core, result->start, basin->row);
    /* But a short way from where both models are level, it may drift in any direction. */
    bool level = basin->estimate.soft && registry->basins[landed].estimate.soft;
    slid |= level && !is_long;
    bool stayed = result->converged && ties && slid && gap > (is_long ? long_stay : short_stay);
    if (stayed) {
        /* A runner-up on a short plateau may be a saddle. */
        if (basin->is.reward < registry->seen.best - registry_tie_margin(registry, index, index))
            registry_note_tentative(registry, index);
        /* Such a drift can carry it as far as a long shift would have. */
        bool far = is_long || (level && gap * SHORT_SHIFT > long_stay * LONG_SHIFT);
        basin->flat.extent = far || basin->flat.extent == FLAT_FAR ? FLAT_FAR : FLAT_NEARBY;
        registry->seen.flats++;
        registry->seen.flat_reward = fmax(registry->seen.flat_reward, basin->is.reward);
    } else {
        basin->flat.returns++;
        basin->flat.came_back += result->converged && gap < short_stay;
    }
    return result->converged &&
           ((stayed && is_long) || gap > far_landing || registry_better(registry, landed, index));
}

void regions_forget(struct registry *registry) {
    registry->curved_region = NO_BASIN;
    registry->seen.flat_reward = -INFINITY;
    for (struct basin *basin = registry->basins; basin < registry->basins + registry->count;
         basin++) {
        basin->flat.region = NO_BASIN;
        basin->flat.extent = FLAT_NOWHERE;
    }
}

size_t regions_find(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    size_t curved = registry->curved_region;
    /* Long shifts leave a sharp curve and come back, so a short one that stayed counts for more. */
    bool alone =
        basin->flat.came_back >= RETURNS_AMONG_FLATS - 1 && basin->flat.extent == FLAT_NOWHERE;
    if (curved != NO_BASIN && !alone && registry_ties(registry, index, curved))
        return curved;
    return basin->flat.region;
}

bool regions_want_more(const struct registry *registry, size_t basin) {
    size_t region = regions_find(registry, basin);
    return region != NO_BASIN && registry_wants(registry, basin) &&
           (region == registry->curved_region ||
            registry->basins[region].flat.members < ENOUGH_MEMBERS);
}
