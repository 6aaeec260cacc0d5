#include "master/search/basins/members.h"

#include "common/base/memory.h"
#include "common/base/statistics.h"
#include "master/search/basins/shortlist.h"

/* Listed members of all regions together, unless each is of another family. */
enum { HANDFUL = 8, MOST_FAMILIES = 32 };
/* Values of a parameter are separate if they lie this far apart, and all others together less. */
static const double family_gap = 0.01, same_value = 1e-4;
/* Beyond the first few, a member closer to another than this share of the region's width adds no
 * real choice. */
enum { LEAST_CHOICE = 3 };
static const double width_share = 0.25;
/* Members with evidence of their own, beside which presumed ones are not listed. */
enum { ENOUGH_EVIDENCE = 3 };
/* An unfinished descent is level with a continuum within this share of the span below it. */
static const double nearly_level = 1e-6;

struct member {
    size_t region;
    struct claim claim;
    uint64_t family;
    double gap; /* to the nearest member that is kept; negative once it is kept itself */
};

static int compare_members(const void *left, const void *right) {
    const struct member *first = left, *second = right;
    if (first->region != second->region)
        return first->region < second->region ? -1 : 1;
    return shortlist_compare(&first->claim.optimum, &second->claim.optimum);
}

static double value_of(const struct search_core *core, const struct member *member, size_t axis) {
    return history_point(&core->history, member->claim.optimum.row)[axis];
}

static double distance_between(const struct search_core *core, const struct member *member,
                               const struct member *other) {
    return core_distance(core, member->claim.optimum.row, other->claim.optimum.row);
}

/* An engineer changes a working setting no more than is needed. */
static size_t first_member(const struct search_core *core, size_t count,
                           const struct member *members) {
    size_t first = 0;
    for (size_t i = 1; i < count; i++)
        if (shortlist_is_closer_tie(core, &members[0].claim.optimum, &members[i].claim.optimum,
                                    &members[first].claim.optimum))
            first = i;
    return first;
}

/* Whether two members that lie apart have the same value of this parameter. */
static bool is_shared(const struct search_core *core, size_t count, const struct member *members,
                      size_t i) {
    for (size_t k = 1; k < count && k < MOST_FAMILIES; k++)
        for (size_t j = 0; j < k; j++)
            if (fabs(value_of(core, &members[k], i) - value_of(core, &members[j], i)) <
                    same_value &&
                distance_between(core, &members[k], &members[j]) > MEMBER_GAP)
                return true;
    return false;
}

/* Continua that tie count as one region, but may be disjoint. That shows where some parameter takes
 * only a few separate values, and members that differ in those belong to different families. */
static void find_families(const struct search_core *core, size_t count, struct member *members) {
    double *values = NEW(double, 2 * count), *splits = values + count;
    for (size_t i = 0; i < core->problem.dim; i++) {
        if (!is_shared(core, count, members, i))
            continue;
        for (size_t k = 0; k < count; k++)
            values[k] = value_of(core, &members[k], i);
        values_sort(count, values);
        double narrow = 0;
        size_t n_splits = 0;
        for (size_t k = 1; k < count; k++)
            if (values[k] - values[k - 1] > family_gap)
                splits[n_splits++] = values[k];
            else
                narrow += values[k] - values[k - 1];
        for (size_t k = 0; k < count && narrow < family_gap && 2 * n_splits < count; k++) {
            size_t place = 0;
            while (place < n_splits && splits[place] <= value_of(core, &members[k], i))
                place++;
            members[k].family = members[k].family * (n_splits + 1) + place;
        }
    }
    free(values);
}

/* Farthest-point sampling, in which a member of a new family comes before any other. */
static size_t take_spread(const struct search_core *core, size_t count, struct member *members,
                          size_t most, struct claim *taken) {
    double separation = core->problem.options.separation;
    double least = separation > 0 ? separation : MEMBER_GAP, width = 0;
    size_t n_taken = 0;
    find_families(core, count, members);
    struct member *next = &members[first_member(core, count, members)];
    while (isinf(next->gap) ? n_taken < MOST_FAMILIES : n_taken < most && next->gap >= least) {
        taken[n_taken++] = next->claim;
        next->gap = -1;
        for (struct member *each = members; each < members + count; each++) {
            if (each->family != next->family)
                continue;
            double distance = distance_between(core, next, each);
            each->gap = fmin(each->gap, distance);
            width = n_taken == 1 ? fmax(width, distance) : width;
        }
        if (n_taken == LEAST_CHOICE && separation == 0)
            least = fmax(least, width_share * width);
        for (struct member *each = members; each < members + count; each++)
            next = each->gap > next->gap ? each : next;
    }
    return n_taken;
}

/* Members that lie a shift apart are one piece of evidence, and offer no real choice. */
static bool has_enough_evidence(const struct registry *registry, size_t count,
                                const struct claim *claims) {
    size_t rows[ENOUGH_EVIDENCE], found = 0;
    for (size_t i = 0; i < count && found < ENOUGH_EVIDENCE; i++) {
        bool counts = registry->basins[claims[i].optimum.cluster].flat.extent == FLAT_FAR;
        for (size_t k = 0; k < found && counts; k++)
            counts = core_distance(registry->core, rows[k], claims[i].optimum.row) > LONG_SHIFT;
        if (counts)
            rows[found++] = claims[i].optimum.row;
    }
    return found == ENOUGH_EVIDENCE;
}

static bool is_level_with_continuum(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    double shortfall = registry->seen.flat_reward - basin->is.reward;
    return fabs(shortfall) <= registry_tie_margin(registry, index, index) ||
           (basin->is.state == BASIN_ACTIVE && shortfall > 0 &&
            shortfall <= nearly_level * registry_scale(registry).span);
}

/* Gives each region its share of the handful. Returns how many it has taken. */
static size_t take_handful(const struct registry *registry, size_t count, struct member *members,
                           struct claim *taken) {
    size_t n_regions = 0, n_taken = 0;
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++)
        n_regions += i == 0 || members[i].region != members[i - 1].region;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].region == members[first].region)
            end++;
        bool curved = members[first].region == registry->curved_region;
        size_t most = curved ? HANDFUL : n_regions < HANDFUL ? HANDFUL / n_regions : 1;
        n_taken += take_spread(registry->core, end - first, members + first, most, taken + n_taken);
    }
    return n_taken;
}

size_t members_thin(const struct registry *registry, size_t count, struct claim *claims) {
    struct member *members = NEW(struct member, count);
    size_t n_members = 0, kept = 0;
    bool evident = has_enough_evidence(registry, count, claims);
    bool idle = core_has_idle(registry->core);
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)claims[i].optimum.cluster, region = regions_find(registry, index);
        const struct basin *basin = &registry->basins[index];
        claims[i].optimum.flat = idle || region != NO_BASIN || basin->flat.extent == FLAT_FAR;
        bool presumed = is_level_with_continuum(registry, index) && basin->flat.came_back < RETURNS;
        /* A continuum too short to offer a choice is one answer. */
        if (presumed)
            claims[i].reach = fmax(claims[i].reach, MEMBER_GAP);
        if (basin->flat.extent != FLAT_FAR && evident && (presumed || region != NO_BASIN))
            continue;
        /* On its way to a curved continuum, it would pass for an optimum of its own. */
        if (presumed && region == NO_BASIN && basin->is.state == BASIN_ACTIVE &&
            registry->curved_region != NO_BASIN)
            continue;
        if (region == NO_BASIN)
            claims[kept++] = claims[i];
        else if (basin->flat.extent != FLAT_NOWHERE || !basin->flat.returns)
            members[n_members++] = (struct member){region, claims[i], 0, INFINITY};
    }
    kept += take_handful(registry, n_members, members, claims + kept);
    free(members);
    return kept;
}
