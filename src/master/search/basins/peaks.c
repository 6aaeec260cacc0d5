#include "master/search/basins/peaks.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/scale.h"
#include "master/search/starts/cluster/clusterer.h"

/* Bounds on the work, which only ever cut off the poor end of the list. Of fewer samples than the
 * last, those that are not wanted count too, as they show how far apart samples usually are. */
enum { MOST_LANDMARKS = 2000, MOST_REJECTIONS = 300, FEW_SAMPLES = 4000 };
enum { MOST_DISTANCES = 30000000 };
/* On a slope, about one point in 2^8 has this many worse neighbours before a better one. A small
 * set of samples need only have the share. */
static const double worse_neighbours = 8, worse_share = 0.05;
/* Neighbours within this share of the way to a better point say nothing: a search leaves tight
 * clumps on what is now a slope. */
static const double clump_share = 0.25;
/* Worse neighbours can all lie on one side, as on a descent's path. So one must be on the way to
 * the better point, which it lengthens by at most this share. More admits points on slopes. */
static const double detour_share = 0.05;
/* Beyond this many reaches none need be: with many parameters, hardly any sample is on a way. */
static const double far_apart = 4;
/* The moves over which a reward counts as 0, and which may be left undone. */
static const double zero_move = 1e-6, ceiling_move = 1e-4;

struct ranked {
    double merit;
    struct optimum optimum;
};

/* Gathers each point's rewards at its first row. Returns the noise's pooled standard deviation:
 *     sqrt(sum of (reward - its point's mean)^2 / sum of (count - 1)) */
static double gather_by_point(const struct history *history, struct running_moments *points) {
    bool repeated = history->distinct < history->count;
    for (size_t row = 0; row < history->count; row++)
        if (isfinite(history->rewards[row]))
            moments_add(
                &points[repeated ? history_find(history, history_point(history, row)) : row],
                history->rewards[row]);
    double squares = 0, freedom = 0;
    for (size_t row = 0; row < history->count; row++) {
        squares += points[row].squares;
        freedom += fmax(points[row].count - 1, 0);
    }
    return squares > 0 ? sqrt(squares / freedom) : 0;
}

static int compare_ranked(const void *left, const void *right) {
    const struct ranked *first = left, *second = right;
    if (first->merit != second->merit)
        return first->merit < second->merit ? 1 : -1;
    return (first->optimum.row > second->optimum.row) - (first->optimum.row < second->optimum.row);
}

/* The feasible points, best first. The best of n single runs is lucky by about sqrt(2 ln n)
 * standard deviations of the noise, so they are handicapped by that and one more. */
static size_t rank_points(const struct search_core *core, struct ranked *ranking) {
    const struct history *history = &core->history;
    struct running_moments *points = NEW(struct running_moments, history->count);
    double noise = gather_by_point(history, points);
    double luck = noise * (1 + sqrt(2 * log((double)history->count + 1)));
    double least = core_reward_scale(core).wanted - 2 * luck;
    size_t count = 0;
    for (size_t row = 0; row < history->count; row++) {
        double runs = points[row].count, mean = points[row].mean;
        if (runs > 0 && history->violations[row] == 0 &&
            (mean >= least || history->count < FEW_SAMPLES))
            ranking[count++] = (struct ranked){mean - luck / runs,
                                               {.row = row,
                                                .reward = mean,
                                                .standard_error = noise / sqrt(runs),
                                                .repeats = (size_t)runs,
                                                .cluster = NO_CLUSTER}};
    }
    free(points);
    qsort(ranking, count, sizeof *ranking, compare_ranked);
    return count;
}

/* Picks the points that have no better landmark within half the reach, as places in the ranking.
 * Only they can be peaks. Returns the nearest-better cut, to which the others add no length. */
static double choose_landmarks(const struct history *history, size_t n_ranked,
                               const struct ranked *ranking, double reach, size_t *count,
                               size_t *places) {
    size_t dim = history->dim, seen = 0;
    double *points = NEW(double, MOST_LANDMARKS *dim);
    for (; seen < n_ranked && *count < MOST_LANDMARKS; seen++) {
        const double *point = history_point(history, ranking[seen].optimum.row);
        size_t near = 0;
        while (near < *count &&
               4 * vector_distance2(dim, point, points + near * dim) >= reach * reach)
            near++;
        if (near == *count) {
            vector_copy(dim, points + near * dim, point);
            places[(*count)++] = seen;
        }
    }
    struct better_edge *edges = NEW(struct better_edge, *count);
    nearest_better_edges(*count, dim, points, edges);
    double cut = nearest_better_cut(*count, edges) * (double)*count / (double)seen;
    free(edges);
    free(points);
    return cut;
}

/* The nearest better point, or NO_ROW if one is within the cut or is the same optimum. */
static size_t nearest_rival(const struct search_core *core, const struct ranked *ranking,
                            const struct ranked *own, double reach, double cut,
                            long *distances_left) {
    struct claim claim = {own->optimum, reach};
    double gap = INFINITY;
    size_t rival = NO_ROW;
    for (const struct ranked *better = own; better-- > ranking;) {
        double distance = core_distance(core, own->optimum.row, better->optimum.row);
        --*distances_left;
        if (distance <= cut ||
            (distance < gap &&
             sameness_holds(core, &(struct claim){better->optimum, reach}, &claim)))
            return NO_ROW;
        rival = distance < gap ? better->optimum.row : rival;
        gap = fmin(gap, distance);
    }
    return rival;
}

static bool stands_out(const struct history *history, size_t row, size_t rival, double reach) {
    double needed = clamp(worse_share * (double)history->count, 1, worse_neighbours);
    double gap = history_distance(history, row, rival);
    bool valley = gap >= far_apart * reach;
    for (size_t other = 0; other < history->count && (needed > 0 || !valley); other++) {
        double distance = history_distance(history, row, other);
        if (distance >= gap || distance <= clump_share * gap ||
            !history_better(history, row, other))
            continue;
        needed--;
        valley |= distance + history_distance(history, other, rival) < (1 + detour_share) * gap;
    }
    return needed <= 0 && valley;
}

size_t peaks_find(const struct search_core *core, double reach, size_t most, struct claim **peaks) {
    const struct history *history = &core->history;
    struct ranked *ranking = NEW(struct ranked, history->count);
    size_t places[MOST_LANDMARKS], n_places = 0, count = 0, rejections = 0;
    double cut =
        choose_landmarks(history, rank_points(core, ranking), ranking, reach, &n_places, places);
    *peaks = NEW(struct claim, n_places);
    long distances_left = MOST_DISTANCES;
    for (size_t i = 0;
         i < n_places && count < most && rejections < MOST_REJECTIONS && distances_left > 0; i++) {
        struct ranked *own = &ranking[places[i]];
        size_t rival = nearest_rival(core, ranking, own, reach, cut, &distances_left);
        if (i == 0 || (rival != NO_ROW && stands_out(history, own->optimum.row, rival, reach))) {
            own->optimum.tolerance = peaks_tolerance(core, own->optimum.row);
            (*peaks)[count++] = (struct claim){own->optimum, reach};
        } else {
            rejections += rival != NO_ROW;
        }
    }
    free(ranking);
    return count;
}

double peaks_tolerance(const struct search_core *core, size_t row) {
    const struct history *history = &core->history;
    double nearest = INFINITY, slope = 0;
    for (size_t other = 0; other < history->count; other++) {
        double distance = history_distance(history, row, other);
        if (distance >= ceiling_move && distance < nearest && history->violations[other] == 0) {
            nearest = distance;
            slope = fabs(history->rewards[row] - history->rewards[other]) / distance;
        }
    }
    return scale_tolerance(core, history->rewards[row],
                           (struct relief){slope * zero_move, slope * ceiling_move});
}
