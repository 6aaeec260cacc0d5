#include "master/search/basins/regions.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

enum { HANDFUL = 8, ENOUGH_MEMBERS = 40, CONVINCING_RETURNS = 4 };
/* Closer than this share of the cube's side, two members say the same thing. */
static const double least_gap = 0.05;

static bool ties(const struct atlas *atlas, const struct basin *first, const struct basin *second) {
    return fabs(first->is.reward - second->is.reward) <= 2 * atlas_scale(atlas).tolerance;
}

bool regions_join(struct atlas *atlas, size_t basin, size_t other) {
    struct basin *newer = &atlas->basins[basin], *older = &atlas->basins[other];
    /* Under noise the top of any peak is flat for some way. */
    double gap =
        atlas->seen.noise > 0 ? 0.25 * sqrt((double)atlas->core->problem.dim) : 2 * least_gap;
    if (older->is.state != BASIN_CONVERGED || !ties(atlas, newer, older) ||
        history_distance(&atlas->core->history, newer->row, older->row) < gap)
        return false;
    if (older->region == NO_BASIN)
        older->region = newer->region == NO_BASIN ? other : newer->region;
    if (newer->region == NO_BASIN)
        atlas->basins[older->region].is.members++;
    newer->region = older->region;
    newer->is.flatness = older->is.flatness = FLAT_FAR;
    atlas->seen.flats++;
    return true;
}

/* With fewer targets than free parameters, an exact fit lies on a continuum of them. */
static bool is_underdetermined(const struct atlas *atlas, const struct basin *basin) {
    const struct search_problem *problem = &atlas->core->problem;
    const double *point = history_point(&atlas->core->history, basin->row);
    size_t free_axes = 0;
    for (size_t i = 0; i < problem->dim; i++)
        free_axes += problem->axes[i].step == 0 && point[i] > 0 && point[i] < 1;
    return problem->n_residuals && problem->n_residuals < free_axes &&
           -basin->is.reward <= atlas_scale(atlas).tolerance;
}

bool regions_review(struct atlas *atlas, size_t index) {
    struct basin *basin = &atlas->basins[index];
    /* A flat optimum that no straight line joins to its neighbour lies on a curve. */
    if (!is_underdetermined(atlas, basin) &&
        (basin->is.flatness != FLAT_FAR || basin->region != NO_BASIN))
        return basin->is.flatness == FLAT_FAR;
    size_t known = atlas->curved_region;
    if (known == NO_BASIN ||
        (basin_better(atlas, index, known) && !ties(atlas, basin, &atlas->basins[known])))
        atlas->curved_region = index;
    basin->is.flatness = FLAT_FAR;
    basin->is.returns = 0;
    atlas->seen.flats++;
    basin->region =
        ties(atlas, basin, &atlas->basins[atlas->curved_region]) ? atlas->curved_region : index;
    return true;
}

double regions_next_shift(const struct atlas *atlas, size_t index) {
    const struct basin *basin = &atlas->basins[index];
    /* A shift can miss the flat direction by chance, which is likelier where others are flat. */
    if (basin->is.flatness == FLAT_FAR ||
        basin->is.returns >= (atlas->seen.flats ? CONVINCING_RETURNS : 2))
        return 0;
    return basin->is.flatness == FLAT_NEARBY ? 3 * least_gap : 0.005;
}

void regions_plan_shift(const struct atlas *atlas, size_t index, double shift,
                        struct batch *batch) {
    const struct basin *basin = &atlas->basins[index];
    const double *origin = history_point(&atlas->core->history, basin->row);
    size_t dim = batch->dim;
    batch_begin(batch, STAGE_PROBE);
    double *point = batch_add(batch), *move = NEW(double, dim), inwards = 0;
    rng_normals(&atlas->core->rng, dim, move);
    /* Power iteration turns the move towards the softest directions. */
    for (int round = 0; round < 4; round++) {
        vector_copy(dim, point, move);
        if (basin->covariance)
            matrix_apply(dim, dim, basin->covariance, move, point);
        for (size_t i = 0; i < dim; i++)
            point[i] *= atlas->core->problem.axes[i].step == 0;
        vector_fill(dim, move, 0);
        vector_add(dim, move, shift / sqrt(vector_dot(dim, point, point) + 1e-300), point);
    }
    for (size_t i = 0; i < dim; i++)
        inwards += move[i] * (0.5 - origin[i]);
    for (size_t i = 0; i < dim; i++) {
        double part = copysign(1, inwards) * move[i];
        /* A bound would swallow its part of the shift. */
        point[i] = origin[i] + (fabs(origin[i] + part - 0.5) > 0.5 ? -part : part);
    }
    domain_repair(&atlas->core->problem, point);
    free(move);
}

bool regions_judge_shift(struct atlas *atlas, size_t index, double shift, size_t landed,
                         bool converged) {
    struct basin *basin = &atlas->basins[index];
    const struct basin *other = &atlas->basins[landed];
    double gap = history_distance(&atlas->core->history, basin->row, other->row);
    bool is_long = shift > least_gap;
    bool stayed = converged && ties(atlas, basin, other) &&
                  (is_long ? gap > 0.4 * shift && gap < 3 * shift : gap > 0.15 * shift);
    if (stayed)
        basin->is.flatness = is_long || basin->is.flatness == FLAT_FAR ? FLAT_FAR : FLAT_NEARBY;
    else
        basin->is.returns++;
    return converged &&
           ((stayed && is_long) || gap > 3 * shift || basin_better(atlas, landed, index));
}

size_t regions_find(const struct atlas *atlas, size_t index) {
    const struct basin *basin = &atlas->basins[index];
    size_t curved = atlas->curved_region;
    if (curved != NO_BASIN && basin->is.returns < CONVINCING_RETURNS &&
        ties(atlas, basin, &atlas->basins[curved]))
        return curved;
    return basin->region;
}

bool regions_want_more(const struct atlas *atlas, size_t basin) {
    size_t region = regions_find(atlas, basin);
    return region != NO_BASIN && atlas->basins[basin].is.reward >= atlas_scale(atlas).wanted &&
           (region == atlas->curved_region || atlas->basins[region].is.members < ENOUGH_MEMBERS);
}

struct member {
    size_t region;
    struct optimum optimum;
    double gap; /* to the nearest member that is kept; negative once it is kept itself */
};

static int compare_members(const void *left, const void *right) {
    const struct member *first = left, *second = right;
    if (first->region != second->region)
        return first->region < second->region ? -1 : 1;
    if (first->optimum.reward != second->optimum.reward)
        return first->optimum.reward > second->optimum.reward ? -1 : 1;
    return first->optimum.row < second->optimum.row ? -1 : 1;
}

/* Starts with the best, and takes each time the member farthest from those taken. */
static size_t take_spread(const struct atlas *atlas, size_t count, struct member *members,
                          size_t most, struct optimum *taken) {
    double separation = atlas->core->problem.options.separation;
    double least = separation > 0 ? separation : least_gap;
    size_t n_taken = 0;
    for (size_t next = 0; n_taken < most && members[next].gap >= least;) {
        taken[n_taken] = members[next].optimum;
        taken[n_taken].flat = true;
        members[next].gap = -1;
        for (size_t i = 0; i < count; i++)
            members[i].gap =
                fmin(members[i].gap, history_distance(&atlas->core->history, taken[n_taken].row,
                                                      members[i].optimum.row));
        for (size_t i = 0; i < count; i++)
            next = members[i].gap > members[next].gap ? i : next;
        /* A member much closer to another than the region is wide adds no real choice. */
        if (++n_taken == 1 && separation == 0)
            least = fmax(least, members[next].gap / 4);
    }
    return n_taken;
}

size_t regions_thin(const struct atlas *atlas, size_t count, struct optimum *optima) {
    struct member *members = NEW(struct member, count);
    size_t n_members = 0, kept = 0, n_regions = 0;
    for (size_t i = 0; i < count; i++) {
        size_t region = regions_find(atlas, (size_t)optima[i].cluster);
        if (region == NO_BASIN)
            optima[kept++] = optima[i];
        else
            members[n_members++] = (struct member){region, optima[i], INFINITY};
    }
    qsort(members, n_members, sizeof *members, compare_members);
    for (size_t i = 0; i < n_members; i++)
        n_regions += i == 0 || members[i].region != members[i - 1].region;
    for (size_t first = 0, end = 0; first < n_members; first = end) {
        while (end < n_members && members[end].region == members[first].region)
            end++;
        bool curved = members[first].region == atlas->curved_region;
        size_t most = curved ? HANDFUL : n_regions < HANDFUL ? HANDFUL / n_regions : 1;
        kept += take_spread(atlas, end - first, members + first, most, optima + kept);
    }
    free(members);
    return kept;
}
