#include "master/search/basins/shortlist.h"

#include <stdlib.h>
#include <string.h>

/* In standard errors. */
static const double clear_difference = 4, lucky_mean = 2.5;
/* Equal noise measured from n repeats differs by a factor of about exp(1 / sqrt(n - 1)). An optimum
 * is much surer by this many such factors. */
static const double much_surer = 4;

int shortlist_compare(const void *left, const void *right) {
    const struct optimum *first = left, *second = right;
    if (first->reward != second->reward)
        return first->reward < second->reward ? 1 : -1;
    if (first->converged != second->converged)
        return first->converged ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

double shortlist_noise_margin(const struct optimum *first, const struct optimum *second) {
    return clear_difference * hypot(first->standard_error, second->standard_error);
}

bool shortlist_is_closer_tie(const struct search_core *core, const struct optimum *best,
                             const struct optimum *optimum, const struct optimum *rival) {
    return core->start_row != NO_ROW && optimum->converged &&
           best->reward - optimum->reward <= optimum->tolerance &&
           core_distance(core, core->start_row, optimum->row) <
               core_distance(core, core->start_row, rival->row);
}

static void choose_first(const struct search_core *core, size_t count, struct optimum *optima) {
    size_t first = 0;
    for (size_t i = 1; i < count; i++)
        first = shortlist_is_closer_tie(core, optima, &optima[i], &optima[first]) ? i : first;
    for (size_t i = 1; i < count && first == 0 && !optima[0].converged; i++)
        if (optima[i].converged && optima[0].reward - optima[i].reward <= optima[i].tolerance)
            first = i;
    /* A noisy mean may be lucky, so it yields to a much surer one that it does not clearly beat. */
    for (size_t i = 1; i < count && first == 0; i++)
        if (exp(much_surer / sqrt(fmax((double)optima[i].repeats - 1, 1))) *
                    optima[i].standard_error <
                optima[0].standard_error &&
            optima[0].reward - optima[i].reward < lucky_mean * optima[0].standard_error)
            first = i;
    struct optimum chosen = optima[first];
    memmove(optima + 1, optima, first * sizeof *optima);
    optima[0] = chosen;
}

static bool is_wanted(const struct search_core *core, const struct optimum *best,
                      const struct optimum *optimum) {
    double least = fmin(core_reward_scale_at(core, best->reward).wanted,
                        best->reward - fmax(best->tolerance, optimum->tolerance));
    return optimum->reward + shortlist_noise_margin(best, optimum) >= least;
}

static size_t keep_separate(const struct search_core *core, size_t count, struct optimum *optima) {
    double separation = core->problem.options.separation;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool apart = !kept || optima[kept - 1].row != optima[i].row;
        for (size_t j = 0; separation > 0 && apart && j < kept; j++)
            apart = history_distance(&core->history, optima[i].row, optima[j].row) >= separation;
        if (apart)
            optima[kept++] = optima[i];
    }
    return kept;
}

size_t shortlist_optima(const struct search_core *core, size_t count, struct optimum *optima) {
    const struct history *history = &core->history;
    size_t kept = 0;
    qsort(optima, count, sizeof *optima, shortlist_compare);
    for (const struct optimum *each = optima; each < optima + count; each++)
        if (each->row < history->count && history->violations[each->row] == 0 &&
            (!kept || is_wanted(core, optima, each)))
            optima[kept++] = *each;
    if (kept)
        choose_first(core, kept, optima);
    return keep_separate(core, kept, optima);
}
