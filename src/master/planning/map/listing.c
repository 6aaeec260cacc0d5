#include "master/planning/map/listing.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/planning/map/overlap.h"

/* Two members are one optimum within this distance in the cube, and a search's unconverged optimum
 * is a member's within the second, for each parameter. */
static const double twin_distance = 1e-4, unconverged_distance = 0.05;

/* On a continuum, this share of what interpolation loses does not matter at an entry. */
static const double harmless_share = 0.1;

/* What decides a branch's number. An optimum that stands alone is a branch of one. */
struct standing {
    size_t map;
    size_t leads, covers, n_checks; /* contexts where it is best; where it is listed */
    size_t n_coarse, n_infeasible;
    double log_error; /* summed over its feasible checks */
    bool wanted, flat;
    int32_t number;
};

struct lister {
    const struct map *map;
    struct map_listing listing;
    size_t capacity;
    struct standing *standings;
};

static void mark_wanted(struct lister *lister) {
    const struct branches *branches = &lister->map->branches;
    for (size_t context = 0; context < branches->graph.count; context++)
        for (size_t track = 0; track < tracks_count(branches->sites[context].tracks); track++) {
            size_t branch = branches_of(branches, context, track);
            struct optimum optimum = tracks_view(branches->sites[context].tracks, track).optimum;
            if (branch != NO_BRANCH && !lister->standings[branch].wanted)
                lister->standings[branch].wanted =
                    branches->all[branch].kept || branches_admit(branches, context, &optimum);
        }
}

static bool is_listed(const struct lister *lister, size_t first, const struct map_optimum *new,
                      double distance) {
    const struct history *history = search_history(lister->map->searches[new->context]);
    for (size_t i = first; i < lister->listing.n_optima; i++) {
        const struct map_optimum *old = &lister->listing.optima[i];
        if ((new->branch != NO_BRANCH && old->branch == new->branch) ||
            (new->optimum.cluster != NO_CLUSTER && old->optimum.cluster == new->optimum.cluster) ||
            history_distance(history, old->optimum.row, new->optimum.row) < distance)
            return true;
    }
    return false;
}

static void add(struct lister *lister, size_t first, struct map_optimum optimum, double distance) {
    struct map_listing *listing = &lister->listing;
    if (is_listed(lister, first, &optimum, distance))
        return;
    RESERVE(listing->optima, lister->capacity, listing->n_optima + 1);
    listing->optima[listing->n_optima++] = optimum;
}

/* An explicit `within` holds in each context. The default admits a branch as a whole. */
static void add_entry(struct lister *lister, size_t first, size_t context, size_t branch) {
    const struct branches *branches = &lister->map->branches;
    if (branch == NO_BRANCH || !lister->standings[branch].wanted)
        return;
    struct optimum optimum = overlap_entry(branches, branch, context);
    optimum.flat = branches->all[branch].flat;
    if (isnan(lister->map->config->search.within) || branches_admit(branches, context, &optimum))
        add(lister, first, (struct map_optimum){optimum, context, branch, 0}, twin_distance);
}

static void add_members(struct lister *lister, size_t first, size_t context) {
    const struct branches *branches = &lister->map->branches;
    size_t count = tracks_count(branches->sites[context].tracks);
    for (size_t track = 0; track < count; track++)
        add_entry(lister, first, context, branches_of(branches, context, track));
    for (size_t track = 0; track < count; track++)
        add_entry(lister, first, context, overlap_branch(branches, context, track));
}

/* Further members of a continuum, and descents under way, add nothing unless they are the best. */
static void add_others(struct lister *lister, size_t first, size_t context) {
    const struct map *map = lister->map;
    bool alone = lister->listing.n_optima == first;
    struct optimum *optima = NULL;
    size_t count = search_optima(map->searches[context], &optima);
    for (const struct optimum *optimum = optima; optimum < optima + count; optimum++)
        if (alone ||
            (optimum->converged && !optimum->flat &&
             !tracks_is_exact_fit(map->branches.sites[context].tracks, optimum) &&
             !branches_know(&map->branches, context, optimum)) ||
            branches_beaten_by(&map->branches, context, optimum))
            add(lister, first, (struct map_optimum){*optimum, context, NO_BRANCH, 0},
                optimum->converged || alone
                    ? twin_distance
                    : unconverged_distance * sqrt((double)map->branches.dim));
    free(optima);
}

static int compare_rewards(const void *left, const void *right) {
    const struct optimum *first = left, *second = right;
    if (first->reward != second->reward)
        return first->reward < second->reward ? 1 : -1;
    return (first->row > second->row) - (first->row < second->row);
}

static void list_context(struct lister *lister, size_t context) {
    struct map_listing *listing = &lister->listing;
    size_t first = listing->n_optima;
    add_members(lister, first, context);
    add_others(lister, first, context);
    size_t end = listing->n_optima;
    if (end > first)
        qsort(listing->optima + first, end - first, sizeof *listing->optima, compare_rewards);
    listing->n_optima = first;
    for (size_t i = first; i < end; i++)
        add(lister, first, listing->optima[i], lister->map->config->search.separation);
}

/* Returns each optimum's standing. Those that stand alone get one after the branches'. */
static struct standing *standing_of(const struct lister *lister, size_t index) {
    size_t branch = lister->listing.optima[index].branch;
    return &lister->standings[branch == NO_BRANCH ? lister->map->branches.count + index : branch];
}

static void weigh_optima(struct lister *lister) {
    const struct map_optimum *optima = lister->listing.optima;
    for (size_t i = 0, best = 0; i < lister->listing.n_optima; i++) {
        struct standing *standing = standing_of(lister, i);
        best = optima[i].context == optima[best].context ? best : i;
        standing->map = lister->map->branches.graph.nodes[optima[i].context].map;
        standing->flat = optima[i].optimum.flat;
        standing->covers++;
        standing->leads += optima[best].optimum.reward - optima[i].optimum.reward <=
                           branches_tie(&optima[best].optimum, &optima[i].optimum);
    }
}

static bool lists_entry(const void *data, size_t context, size_t branch) {
    const struct map_listing *listing = data;
    size_t low = 0, high = listing->n_optima;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (listing->optima[middle].context < context)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < listing->n_optima && listing->optima[low].context == context; low++)
        if (listing->optima[low].branch == branch)
            return true;
    return false;
}

/* Until the branches have numbers, a check's `branch` is the index of an optimum of it. */
static void list_checks(struct lister *lister) {
    struct trial_scorer scorer = trial_scorer_make(lister->map->config);
    struct map_listing *listing = &lister->listing;
    listing->checks = NEW(struct archive_check, listing->n_optima);
    for (size_t i = 0; i < listing->n_optima; i++) {
        const struct map_optimum *optimum = &listing->optima[i];
        struct archive_check *check = &listing->checks[listing->n_checks];
        if (optimum->branch == NO_BRANCH ||
            !checks_result(&lister->map->checks, &scorer, optimum->context, optimum->branch,
                           (struct entry_filter){lists_entry, listing}, check))
            continue;
        check->branch = (int32_t)i;
        listing->n_checks++;
        standing_of(lister, i)->n_coarse += check->coarse;
        standing_of(lister, i)->n_infeasible += !check->feasible;
        if (check->feasible)
            standing_of(lister, i)->log_error +=
                log(fabs(check->objective - check->expected) + optimum->optimum.tolerance);
        standing_of(lister, i)->n_checks++;
    }
    trial_scorer_free(&scorer);
}

/* So that a smooth table is not passed over for a rough one whose entries have more digits. The
 * loss is the geometric mean of the checks' errors. */
static void widen_tolerances(struct lister *lister) {
    for (size_t i = 0; i < lister->listing.n_optima && lister->map->config->search.tolerance == 0;
         i++) {
        const struct standing *standing = standing_of(lister, i);
        struct optimum *optimum = &lister->listing.optima[i].optimum;
        if (optimum->flat && standing->n_checks && !standing->n_infeasible)
            optimum->tolerance =
                fmax(optimum->tolerance,
                     harmless_share * exp(standing->log_error / (double)standing->n_checks));
    }
}

/* Among equally good members of a continuum, those that interpolate well come first, and then the
 * oldest, which began at the start point. */
static double roughness_of(const struct standing *standing) {
    return standing->flat && standing->n_checks
               ? (double)standing->n_coarse / (double)standing->n_checks
               : INFINITY;
}

static int compare_standings(const void *left, const void *right) {
    const struct standing *first = *(struct standing *const *)left,
                          *second = *(struct standing *const *)right;
    if (first->map != second->map)
        return first->map < second->map ? -1 : 1;
    if (first->leads != second->leads)
        return first->leads > second->leads ? -1 : 1;
    if (first->covers != second->covers)
        return first->covers > second->covers ? -1 : 1;
    if (roughness_of(first) != roughness_of(second))
        return roughness_of(first) < roughness_of(second) ? -1 : 1;
    return first < second ? -1 : first > second;
}

static bool is_taken(struct standing *const *order, size_t count, int32_t number) {
    for (size_t i = 0; i < count; i++)
        if (order[i]->number == number)
            return true;
    return false;
}

/* An earlier run's numbers stay, and those of branches that have gone are not used again. Two
 * branches claim the same if their maps have become one. */
static void number_map(const struct lister *lister, struct standing **order, size_t count) {
    const struct branches *branches = &lister->map->branches;
    int32_t last = 0;
    for (size_t b = 0; b < branches->count; b++)
        if (branches->all[b].number > last &&
            graph_same_map(&branches->graph, branches->all[b].home, order[0]->map))
            last = branches->all[b].number;
    for (size_t i = 0; i < count; i++) {
        size_t branch = (size_t)(order[i] - lister->standings);
        int32_t kept = branch < branches->count ? branches->all[branch].number : 0;
        order[i]->number = kept && !is_taken(order, i, kept) ? kept : ++last;
    }
}

static void number_branches(struct lister *lister, size_t total) {
    struct standing **order = (struct standing **)NEW(void *, total);
    size_t count = 0;
    for (size_t i = 0; i < total; i++)
        if (lister->standings[i].covers)
            order[count++] = &lister->standings[i];
    qsort((void *)order, count, sizeof(void *), compare_standings);
    for (size_t first = 0, end = 1; first < count; end++)
        if (end == count || order[end]->map != order[first]->map) {
            number_map(lister, order + first, end - first);
            first = end;
        }
    free((void *)order);
    struct map_listing *listing = &lister->listing;
    for (size_t i = 0; i < listing->n_checks; i++)
        listing->checks[i].branch = standing_of(lister, (size_t)listing->checks[i].branch)->number;
    for (size_t i = 0; i < listing->n_optima; i++)
        listing->optima[i].number = standing_of(lister, i)->number;
}

static bool goes_before(const struct map_optimum *later, const struct map_optimum *earlier) {
    return later->context == earlier->context && later->number < earlier->number &&
           later->optimum.flat &&
           earlier->optimum.reward - later->optimum.reward <= later->optimum.tolerance;
}

/* So that the first optima of neighbouring contexts are of one branch. */
static void order_ties(struct map_listing *listing) {
    struct map_optimum *optima = listing->optima;
    for (size_t i = 1; i < listing->n_optima; i++)
        for (size_t j = i; j > 0 && goes_before(&optima[j], &optima[j - 1]); j--) {
            struct map_optimum later = optima[j];
            optima[j] = optima[j - 1];
            optima[j - 1] = later;
        }
}

struct map_listing map_list(const struct map *map, bool in_full) {
    size_t count = map->branches.count;
    struct lister lister = {map, .standings = NEW(struct standing, count)};
    mark_wanted(&lister);
    for (size_t context = 0; context < map->branches.graph.count; context++)
        list_context(&lister, context);
    free(lister.standings);
    if (!in_full)
        return lister.listing;
    lister.standings = NEW(struct standing, count + lister.listing.n_optima);
    weigh_optima(&lister);
    list_checks(&lister);
    number_branches(&lister, count + lister.listing.n_optima);
    widen_tolerances(&lister);
    order_ties(&lister.listing);
    free(lister.standings);
    return lister.listing;
}

void map_keep_numbers(struct map *map) {
    struct map_listing listing = map_list(map, true);
    for (size_t i = 0; i < listing.n_optima; i++)
        if (listing.optima[i].branch != NO_BRANCH)
            map->branches.all[listing.optima[i].branch].number = listing.optima[i].number;
    free(listing.optima);
    free(listing.checks);
}
