#include "master/search/auto/regions.h"

#include "common/base/memory.h"
#include "master/search/domain.h"
#include "master/search/numerics/linalg.h"

enum { HANDFUL = 8, ENOUGH_MEMBERS = 40 };
/* Closer than this share of the cube's side, two members say the same thing. */
static const double least_gap = 0.05;

static double gap2(const struct atlas *atlas, size_t row, size_t other) {
    const struct history *history = &atlas->core->history;
    return vector_distance2(history->dim, history_point(history, row),
                            history_point(history, other));
}

static bool ties(const struct atlas *atlas, const struct basin *first, const struct basin *second) {
    return fabs(first->is.reward - second->is.reward) <= atlas_scale(atlas).tolerance;
}

bool regions_join(struct atlas *atlas, size_t basin, size_t other) {
    struct basin *newer = &atlas->basins[basin], *older = &atlas->basins[other];
    /* Under noise the top of any peak is flat for some way. */
    double gap =
        atlas->seen.noise > 0 ? 0.25 * sqrt((double)atlas->core->problem.dim) : 2 * least_gap;
    if (older->is.state != BASIN_CONVERGED || !ties(atlas, newer, older) ||
        gap2(atlas, newer->row, older->row) < gap * gap)
        return false;
    if (older->region == NO_BASIN)
        older->region = newer->region == NO_BASIN ? other : newer->region;
    if (newer->region == NO_BASIN)
        atlas->basins[older->region].is.members++;
    newer->region = older->region;
    newer->is.flatness = older->is.flatness = FLATNESS_FLAT;
    return true;
}

void regions_mark_curved(struct atlas *atlas, size_t basin) {
    size_t known = atlas->curved_region;
    atlas->basins[basin].is.flatness = FLATNESS_FLAT;
    if (known == NO_BASIN || (basin_better(atlas, basin, known) &&
                              !ties(atlas, &atlas->basins[basin], &atlas->basins[known])))
        atlas->curved_region = basin;
    atlas->basins[basin].region = regions_find(atlas, basin);
    if (atlas->basins[basin].region == NO_BASIN)
        atlas->basins[basin].region = basin;
}

double regions_next_shift(const struct basin *basin) {
    return basin->is.flatness == FLATNESS_UNKNOWN  ? 0.005
           : basin->is.flatness == FLATNESS_NEARBY ? 3 * least_gap
                                                   : 0;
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
    vector_copy(dim, point, origin);
    vector_add(dim, point, copysign(1, inwards), move);
    domain_repair(&atlas->core->problem, point);
    free(move);
}

bool regions_judge_shift(struct atlas *atlas, size_t index, double shift, size_t landed,
                         bool converged) {
    struct basin *basin = &atlas->basins[index];
    const struct basin *other = &atlas->basins[landed];
    double gap = sqrt(gap2(atlas, basin->row, other->row));
    bool tie = ties(atlas, basin, other), is_long = shift > least_gap;
    bool stayed = tie && gap > (is_long ? 0.4 : 0.15) * shift && gap < 3 * shift;
    if (basin->is.flatness != FLATNESS_FLAT && converged)
        basin->is.flatness = !stayed   ? FLATNESS_ISOLATED
                             : is_long ? FLATNESS_FLAT
                                       : FLATNESS_NEARBY;
    atlas->seen.isolated += !stayed;
    bool adds =
        stayed ? is_long
               : converged && (gap > 3 * shift || (!tie && basin_better(atlas, landed, index)));
    return !adds;
}

size_t regions_find(const struct atlas *atlas, size_t index) {
    const struct basin *basin = &atlas->basins[index];
    size_t curved = atlas->curved_region;
    if (curved != NO_BASIN && basin->is.flatness != FLATNESS_ISOLATED &&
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
    double gap2; /* to the nearest member that is kept; negative once it is kept itself */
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
    double least2 = pow(separation > 0 ? separation : least_gap, 2);
    size_t n_taken = 0;
    for (size_t next = 0; n_taken < most && members[next].gap2 >= least2;) {
        taken[n_taken] = members[next].optimum;
        taken[n_taken].flat = true;
        members[next].gap2 = -1;
        for (size_t i = 0; i < count; i++)
            members[i].gap2 =
                fmin(members[i].gap2, gap2(atlas, taken[n_taken].row, members[i].optimum.row));
        for (size_t i = 0; i < count; i++)
            next = members[i].gap2 > members[next].gap2 ? i : next;
        n_taken++;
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
