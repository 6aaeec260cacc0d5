#include "tool/analysis/distinct.h"

#include "common/base/memory.h"
#include "common/summary/findings.h"
#include "master/search/numerics/linalg.h"
#include "tool/analysis/landscape.h"

enum {
    /* Bounds on the work. They only ever cut off the poor end of the list. */
    MOST_LANDMARKS = 4000,
    MOST_REJECTIONS = 300,
    /* On a slope, about one point in 2^8 has this many worse neighbours before a better one. */
    WORSE_NEIGHBOURS = 8,
    FAR_APART = 4, /* separations, beyond which no more evidence is asked for */
};

struct ranked {
    double merit;
    struct optimum optimum;
};

/* Sums over the simulations of one point, about the first one's reward. */
struct repeats {
    size_t extra;
    double sum, squares;
};

/* Returns the noise's standard deviation, pooled over the points that were simulated again. */
static double gather_repeats(const struct history *history, struct repeats *repeats) {
    for (size_t row = 0; row < history->count; row++) {
        if (history->stages[row] != STAGE_REPEAT)
            continue;
        size_t first = history_find(history, history_point(history, row));
        double difference = history->rewards[row] - history->rewards[first];
        if (first == row || isnan(difference))
            continue;
        repeats[first].extra++;
        repeats[first].sum += difference;
        repeats[first].squares += difference * difference;
    }
    double squares = 0, freedom = 0;
    for (const struct repeats *point = repeats; point < repeats + history->count; point++) {
        squares += point->squares - point->sum * point->sum / (double)(point->extra + 1);
        freedom += (double)point->extra;
    }
    return squares > 0 ? sqrt(squares / freedom) : 0;
}

static int compare_ranked(const void *left, const void *right) {
    const struct ranked *first = left, *second = right;
    if (first->merit != second->merit)
        return first->merit < second->merit ? 1 : -1;
    return (first->optimum.row > second->optimum.row) - (first->optimum.row < second->optimum.row);
}

/* The feasible points that `within` admits, best first. Under noise the best of many single runs
 * is mostly luck, so they are handicapped by as much luck as can be expected. */
static size_t rank_points(const struct search_core *core, struct ranked **ranking) {
    const struct history *history = &core->history;
    struct repeats *repeats = NEW(struct repeats, history->count);
    double noise = gather_repeats(history, repeats);
    double luck = noise * (1 + sqrt(2 * log((double)history->count + 1)));
    double wanted = core_reward_scale(core).wanted - 2 * luck;
    size_t count = 0, capacity = 0;
    RESERVE(*ranking, capacity, 1);
    for (size_t row = 0; row < history->count; row++) {
        double runs = (double)repeats[row].extra + 1;
        double mean = history->rewards[row] + repeats[row].sum / runs;
        if (history->violations[row] != 0 || history->stages[row] == STAGE_REPEAT || mean < wanted)
            continue;
        RESERVE(*ranking, capacity, count + 1);
        (*ranking)[count++] = (struct ranked){mean - luck / runs,
                                              {.row = row,
                                               .reward = mean,
                                               .standard_error = noise / sqrt(runs),
                                               .repeats = repeats[row].extra + 1,
                                               .cluster = NO_CLUSTER}};
    }
    free(repeats);
    qsort(*ranking, count, sizeof **ranking, compare_ranked);
    return count;
}

static double distance2(const struct history *history, size_t row, size_t other) {
    return vector_distance2(history->dim, history_point(history, row),
                            history_point(history, other));
}

/* Whether every better point is far off, with worse ones on the way. Neighbours that are much
 * closer than that say nothing: a search leaves tight clumps on what is now a slope. */
static bool stands_out(const struct history *history, const struct ranked *ranking, size_t index,
                       double separation) {
    size_t row = ranking[index].optimum.row, worse = 0;
    double gap2 = INFINITY, least2 = separation * separation;
    for (size_t i = index; i-- > 0 && gap2 >= least2;)
        gap2 = fmin(gap2, distance2(history, row, ranking[i].optimum.row));
    if (gap2 < least2 || gap2 >= FAR_APART * FAR_APART * least2)
        return gap2 >= least2;
    for (size_t other = 0; other < history->count && worse < WORSE_NEIGHBOURS; other++) {
        double apart2 = distance2(history, row, other);
        worse += apart2 < gap2 && 16 * apart2 > gap2;
    }
    return worse == WORSE_NEIGHBOURS;
}

/* Landmarks cover the points seen so far, and spare most points the full test. */
static size_t pick(const struct search_core *core, double separation, size_t most,
                   struct optimum *picked) {
    const struct history *history = &core->history;
    struct ranked *ranking = NULL;
    size_t n_ranked = rank_points(core, &ranking), count = 0, n_landmarks = 0, rejections = 0;
    size_t *landmarks = NEW(size_t, MOST_LANDMARKS);
    double cover2 = separation * separation / 4;
    for (size_t i = 0; i < n_ranked && count < most && n_landmarks < MOST_LANDMARKS &&
                       rejections < MOST_REJECTIONS;
         i++) {
        size_t row = ranking[i].optimum.row;
        double nearest2 = INFINITY;
        for (size_t j = 0; j < n_landmarks && nearest2 >= cover2; j++)
            nearest2 = fmin(nearest2, distance2(history, row, landmarks[j]));
        if (nearest2 >= cover2)
            landmarks[n_landmarks++] = row;
        if (nearest2 < separation * separation)
            continue;
        if (stands_out(history, ranking, i, separation))
            picked[count++] = ranking[i].optimum;
        else
            rejections++;
    }
    free(landmarks);
    free(ranking);
    return count;
}

/* Optima that the search has shown to be distinct stay so, however close they are. */
static double choose_separation(const struct landscape *landscape, size_t count,
                                const struct archive_optimum *known) {
    double separation = landscape_separation(landscape);
    if (landscape->core.problem.options.separation > 0)
        return separation;
    size_t *rows = NEW(size_t, count), n_rows = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = landscape_optimum(landscape, &known[i]).row;
        if (row == NO_ROW || !known[i].converged || known[i].flat)
            continue;
        for (size_t j = 0; j < n_rows; j++)
            separation =
                fmin(separation, history_distance(&landscape->core.history, row, rows[j]) / 2);
        rows[n_rows++] = row;
    }
    free(rows);
    return separation;
}

static void relist(struct archive *archive, const struct search_options *options, size_t most,
                   bool keep) {
    struct archive_findings *findings = &archive->findings, fresh = {0};
    most = most < MOST_LANDMARKS ? most : MOST_LANDMARKS;
    struct optimum *picked = NEW(struct optimum, most);
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        struct optima_span span = optima_of_context(findings, context);
        if (keep && span.count) {
            fresh.optima =
                memory_resize(fresh.optima, fresh.n_optima + span.count, sizeof *fresh.optima);
            for (size_t i = 0; i < span.count; i++)
                fresh.optima[fresh.n_optima++] = findings->optima[span.first + i];
            continue;
        }
        struct landscape landscape;
        landscape_load(&landscape, archive, context, options);
        double separation =
            choose_separation(&landscape, span.count, findings->optima + span.first);
        landscape_list(&landscape, pick(&landscape.core, separation, most, picked), picked, &fresh);
        landscape_free(&landscape);
    }
    free(picked);
    free(findings->optima);
    findings->optima = fresh.optima;
    findings->n_optima = fresh.n_optima;
}

void distinct_replace(struct archive *archive, const struct search_options *options, size_t most) {
    relist(archive, options, most, false);
}

bool distinct_needed(const struct archive *archive) {
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        if (optima_of_context(&archive->findings, context).count)
            continue;
        size_t best = archive_best_sample(archive, context);
        if (best != NO_SAMPLE && archive->samples.feasible[best])
            return true;
    }
    return false;
}

void distinct_fill(struct archive *archive, const struct search_options *options) {
    if (distinct_needed(archive))
        relist(archive, options, DISTINCT_DEFAULT_COUNT, true);
}
