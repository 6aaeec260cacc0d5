#include "master/search/basins/regions.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/shortlist.h"
#include "master/search/core/domain.h"

#include <string.h>

/* Listed members of all regions together; members that make a region well known. */
enum { HANDFUL = 8, ENOUGH_MEMBERS = 40, MOST_FAMILIES = 32 };
/* Values of a parameter are separate if they lie this far apart, and all others together less. */
static const double family_gap = 0.01, same_value = 1e-4;
/* Returns that show an optimum to stand alone. A shift can miss the flat direction by chance,
 * which matters more where others are flat. */
enum { RETURNS = 2, RETURNS_AMONG_FLATS = 4 };
/* Closer than this share of the cube's side, two members say the same thing. */
static const double least_gap = 0.05;
/* Under noise the top of any peak is flat for some way: this far for each parameter. */
static const double least_noisy_gap = 0.25;
/* Members with evidence of their own, beside which presumed ones are not listed. */
enum { ENOUGH_EVIDENCE = 3 };
/* In shifts from the optimum: a descent that ends beyond these has stayed where it was put, and one
 * beyond the last has found another optimum. */
static const double short_stay = 0.15, long_stay = 0.4, far_landing = 3;

bool regions_join(struct registry *registry, size_t basin, size_t other) {
    struct basin *newer = &registry->basins[basin], *older = &registry->basins[other];
    double gap = newer->noise.reward > 0 || newer->noise.random
                     ? least_noisy_gap * sqrt((double)registry->core->problem.dim)
                     : 2 * least_gap;
    if (older->is.state != BASIN_CONVERGED || !registry_ties(registry, basin, other) ||
        core_distance(registry->core, newer->row, older->row) < gap)
        return false;
    if (older->region == NO_BASIN)
        older->region = newer->region == NO_BASIN ? other : newer->region;
    if (newer->region == NO_BASIN)
        registry->basins[older->region].is.members++;
    newer->region = older->region;
    newer->is.flatness = older->is.flatness = FLAT_FAR;
    registry->seen.flat_reward = fmax(registry->seen.flat_reward, newer->is.reward);
    registry->seen.flats++;
    return true;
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
           -basin->is.reward <= basins_tolerance(basin, basin);
}

void regions_review(struct registry *registry, size_t index) {
    struct basin *basin = &registry->basins[index];
    /* A flat optimum that no straight line joins to its neighbour lies on a curve. */
    if (!is_underdetermined(registry->core, basin) &&
        (basin->is.flatness != FLAT_FAR || basin->region != NO_BASIN))
        return;
    size_t known = registry->curved_region;
    if (known == NO_BASIN ||
        (registry_better(registry, index, known) && !registry_ties(registry, index, known)))
        known = registry->curved_region = index;
    basin->is.flatness = FLAT_FAR;
    basin->is.returns = basin->is.came_back = 0;
    basin->region = registry_ties(registry, index, known) ? known : index;
    registry->seen.flats++;
}

/* The check needs a parameter to shift. By policy it needs the default tolerance, as a coarser one
 * ends a narrow policy at once. */
bool regions_can_check(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    return !basin->noise.random &&
           (!basin->estimate.population || registry->core->problem.options.tolerance == 0) &&
           isinf(domain_size(&registry->core->problem));
}

enum check regions_next_check(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    bool suspect = registry->curved_region != NO_BASIN || basin->is.flatness == FLAT_NEARBY;
    if (basin->is.flatness == FLAT_FAR || !regions_can_check(registry, index) ||
        basin->is.returns >= (suspect ? RETURNS_AMONG_FLATS : RETURNS))
        return NO_CHECK;
    return basin->is.flatness == FLAT_NEARBY ? CHECK_FAR : CHECK_NEARBY;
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
    bool stayed = result->converged && ties && slid && gap > (is_long ? long_stay : short_stay);
    if (stayed) {
        /* A runner-up on a short plateau may be a saddle. */
        basin->estimate.tentative |=
            basin->is.reward < registry->seen.best - registry_tie_margin(registry, index, index);
        basin->is.flatness = is_long || basin->is.flatness == FLAT_FAR ? FLAT_FAR : FLAT_NEARBY;
        registry->seen.flats++;
        registry->seen.flat_reward = fmax(registry->seen.flat_reward, basin->is.reward);
    } else {
        basin->is.returns++;
        basin->is.came_back += result->converged && gap < short_stay;
    }
    return result->converged &&
           ((stayed && is_long) || gap > far_landing || registry_better(registry, landed, index));
}

void regions_forget(struct registry *registry) {
    registry->curved_region = NO_BASIN;
    registry->seen.flat_reward = -INFINITY;
    for (struct basin *basin = registry->basins; basin < registry->basins + registry->count;
         basin++) {
        basin->region = NO_BASIN;
        basin->is.flatness = FLAT_NOWHERE;
    }
}

size_t regions_find(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    size_t curved = registry->curved_region;
    /* Long shifts leave a sharp curve and come back, so a short one that stayed counts for more. */
    bool alone =
        basin->is.came_back >= RETURNS_AMONG_FLATS - 1 && basin->is.flatness == FLAT_NOWHERE;
    if (curved != NO_BASIN && !alone && registry_ties(registry, index, curved))
        return curved;
    return basin->region;
}

bool regions_want_more(const struct registry *registry, size_t basin) {
    size_t region = regions_find(registry, basin);
    return region != NO_BASIN && registry_wants(registry, basin) &&
           (region == registry->curved_region ||
            registry->basins[region].is.members < ENOUGH_MEMBERS);
}

struct region_member {
    size_t region;
    struct claim claim;
    uint64_t family;
    double gap; /* to the nearest member that is kept; negative once it is kept itself */
};

static int compare_members(const void *left, const void *right) {
    const struct region_member *first = left, *second = right;
    if (first->region != second->region)
        return first->region < second->region ? -1 : 1;
    return shortlist_compare(&first->claim.optimum, &second->claim.optimum);
}

/* An engineer changes a working setting no more than is needed. */
static size_t first_member(const struct search_core *core, size_t count,
                           const struct region_member *members) {
    size_t first = 0;
    for (size_t i = 1; i < count; i++)
        if (shortlist_is_closer_tie(core, &members[0].claim.optimum, &members[i].claim.optimum,
                                    &members[first].claim.optimum))
            first = i;
    return first;
}

/* Whether two members that lie apart have the same value of this parameter. */
static bool is_shared(const struct search_core *core, size_t count,
                      const struct region_member *members, size_t i) {
    for (size_t k = 1; k < count && k < MOST_FAMILIES; k++)
        for (size_t j = 0; j < k; j++) {
            size_t row = members[k].claim.optimum.row, other = members[j].claim.optimum.row;
            if (fabs(history_point(&core->history, row)[i] -
                     history_point(&core->history, other)[i]) < same_value &&
                core_distance(core, row, other) > least_gap)
                return true;
        }
    return false;
}

/* Continua that tie count as one region, but may be disjoint. That shows where some parameter takes
 * only a few separate values, and members that differ in those belong to different families. */
static void find_families(const struct search_core *core, size_t count,
                          struct region_member *members) {
    const struct history *history = &core->history;
    double *values = NEW(double, 2 * count), *gaps = values + count;
    for (size_t i = 0; i < history->dim; i++) {
        if (!is_shared(core, count, members, i))
            continue;
        for (size_t k = 0; k < count; k++)
            values[k] = history_point(history, members[k].claim.optimum.row)[i];
        values_sort(count, values);
        double narrow = 0;
        size_t n_splits = 0;
        for (size_t k = 1; k < count; k++)
            if (values[k] - values[k - 1] > family_gap)
                gaps[n_splits++] = values[k];
            else
                narrow += values[k] - values[k - 1];
        for (size_t k = 0; k < count && narrow < family_gap && 2 * n_splits < count; k++) {
            size_t place = 0;
            while (place < n_splits &&
                   gaps[place] <= history_point(history, members[k].claim.optimum.row)[i])
                place++;
            members[k].family = members[k].family * (n_splits + 1) + place;
        }
    }
    free(values);
}

/* Farthest-point sampling, in which a member of a new family comes before any other. */
static size_t take_spread(const struct search_core *core, size_t count,
                          struct region_member *members, size_t most, struct claim *taken) {
    double separation = core->problem.options.separation;
    double least = separation > 0 ? separation : least_gap, width = 0;
    size_t n_taken = 0;
    find_families(core, count, members);
    for (size_t next = first_member(core, count, members);
         isinf(members[next].gap) ? n_taken < MOST_FAMILIES
                                  : n_taken < most && members[next].gap >= least;) {
        const struct region_member chosen = members[next];
        taken[n_taken++] = chosen.claim;
        members[next].gap = -1;
        for (size_t i = 0; i < count; i++) {
            double distance =
                core_distance(core, chosen.claim.optimum.row, members[i].claim.optimum.row);
            if (members[i].family == chosen.family) {
                members[i].gap = fmin(members[i].gap, distance);
                width = n_taken == 1 ? fmax(width, distance) : width;
            }
        }
        for (size_t i = 0; i < count; i++)
            next = members[i].gap > members[next].gap ? i : next;
        /* A member much closer to another than the region is wide adds no real choice. */
        least = separation > 0 ? least : fmax(least, width / 4);
    }
    return n_taken;
}

/* Members that lie a shift apart are one piece of evidence, and offer no real choice. */
static bool has_enough_evidence(const struct registry *registry, size_t count,
                                const struct claim *claims) {
    size_t rows[ENOUGH_EVIDENCE], found = 0;
    for (size_t i = 0; i < count && found < ENOUGH_EVIDENCE; i++) {
        bool counts = registry->basins[claims[i].optimum.cluster].is.flatness == FLAT_FAR;
        for (size_t k = 0; k < found && counts; k++)
            counts = core_distance(registry->core, rows[k], claims[i].optimum.row) > LONG_SHIFT;
        if (counts)
            rows[found++] = claims[i].optimum.row;
    }
    return found == ENOUGH_EVIDENCE;
}

/* An unfinished descent need only have come close to that level from below. */
static bool is_level_with_continuum(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    const double nearly_level = 1e-6; /* of the span */
    double shortfall = registry->seen.flat_reward - basin->is.reward;
    return fabs(shortfall) <= registry_tie_margin(registry, index, index) ||
           (basin->is.state == BASIN_ACTIVE && shortfall > 0 &&
            shortfall <= nearly_level * registry_scale(registry).span);
}

size_t regions_thin(const struct registry *registry, size_t count, struct claim *claims) {
    const struct search_core *core = registry->core;
    struct region_member *members = NEW(struct region_member, count);
    size_t n_members = 0, kept = 0, n_regions = 0;
    bool evident = has_enough_evidence(registry, count, claims);
    bool idle = memchr(core->effects, EFFECT_NONE, core->problem.dim);
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)claims[i].optimum.cluster, region = regions_find(registry, index);
        const struct basin *basin = &registry->basins[index];
        claims[i].optimum.flat = idle || region != NO_BASIN || basin->is.flatness == FLAT_FAR;
        bool presumed = is_level_with_continuum(registry, index) && basin->is.came_back < RETURNS;
        /* A continuum too short to offer a choice is one answer. */
        if (presumed)
            claims[i].reach = fmax(claims[i].reach, least_gap);
        if (basin->is.flatness != FLAT_FAR && evident && (presumed || region != NO_BASIN))
            continue;
        /* On its way to a curved continuum, it would pass for an optimum of its own. */
        if (presumed && region == NO_BASIN && basin->is.state == BASIN_ACTIVE &&
            registry->curved_region != NO_BASIN)
            continue;
        if (region == NO_BASIN)
            claims[kept++] = claims[i];
        else if (basin->is.flatness != FLAT_NOWHERE || !basin->is.returns)
            members[n_members++] = (struct region_member){region, claims[i], 0, INFINITY};
    }
    qsort(members, n_members, sizeof *members, compare_members);
    for (size_t i = 0; i < n_members; i++)
        n_regions += i == 0 || members[i].region != members[i - 1].region;
    for (size_t first = 0, end = 0; first < n_members; first = end) {
        while (end < n_members && members[end].region == members[first].region)
            end++;
        bool curved = members[first].region == registry->curved_region;
        size_t most = curved ? HANDFUL : n_regions < HANDFUL ? HANDFUL / n_regions : 1;
        kept += take_spread(core, end - first, members + first, most, claims + kept);
    }
    free(members);
    return kept;
}
