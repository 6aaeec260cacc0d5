#include "master/search/basins/check.h"

#include "master/search/basins/proof.h"
#include "master/search/basins/regions.h"
#include "master/search/core/domain.h"

/* No better optimum draws such a one, so its check for flatness does as well as a proof. */
static bool ties_with_best(const struct basin *basin, double best) {
    return !basin->noise.random && basin->is.reward >= best - basin_tolerance(basin);
}

enum check check_next(const struct registry *registry, size_t index) {
    const struct basin *basin = &registry->basins[index];
    if (proof_next_stairs(registry, index) < registry->core->problem.dim)
        return CHECK_STAIRS;
    bool strayed = basin->flat.returns && !basin->flat.came_back;
    bool flatness_will_do =
        basin->flat.extent == FLAT_FAR || (ties_with_best(basin, registry->seen.best) &&
                                           regions_can_check(registry, index) && !strayed);
    return !flatness_will_do && proof_is_due(registry, index) ? CHECK_PROOF
                                                              : regions_next_check(registry, index);
}

bool check_confirms(const struct registry *registry, size_t index, double best) {
    const struct basin *basin = &registry->basins[index];
    bool flatness_known = basin->flat.came_back || domain_is_finite(&registry->core->problem) ||
                          basin->flat.extent == FLAT_FAR ||
                          regions_find(registry, index) != NO_BASIN;
    /* Its checks have ended at equal points nearby, and none at its own. */
    bool wanders = basin->flat.extent == FLAT_NEARBY && !basin->flat.came_back;
    return (ties_with_best(basin, best) && flatness_known) ||
           (proof_holds(registry, index) && !wanders);
}

double check_shift(const struct registry *registry, size_t index, enum check check) {
    return check == CHECK_NEARBY ? SHORT_SHIFT
           : check == CHECK_FAR  ? LONG_SHIFT
                                 : proof_shift(registry, index, NULL);
}

bool check_judge(struct registry *registry, const struct check_result *result) {
    if (result->check == CHECK_DIGITS)
        return registry_refine(registry, result->basin, result->landed);
    if (result->check == CHECK_NEARBY || result->check == CHECK_FAR)
        return regions_judge(registry, result);
    return proof_judge(registry, result);
}
