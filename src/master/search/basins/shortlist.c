#include "master/search/basins/shortlist.h"

#include <stdlib.h>

int shortlist_compare(const void *left, const void *right) {
    const struct optimum *first = left, *second = right;
    if (first->reward != second->reward)
        return first->reward < second->reward ? 1 : -1;
    return (first->row > second->row) - (first->row < second->row);
}

void shortlist_rank(size_t count, struct optimum *optima) {
    qsort(optima, count, sizeof *optima, shortlist_compare);
}

/* Under noise two optima tie unless their means clearly differ. */
static double noise_margin(const struct optimum *first, const struct optimum *second) {
    return 4 * hypot(first->standard_error, second->standard_error);
}

static size_t drop_unusable(const struct history *history, size_t count, struct optimum *optima) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (optima[i].row < history->count && history->violations[optima[i].row] == 0)
            optima[kept++] = optima[i];
    return kept;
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
    count = drop_unusable(&core->history, count, optima);
    if (!count)
        return 0;
    shortlist_rank(count, optima);
    struct reward_scale scale = core_reward_scale_at(core, optima[0].reward);
    for (size_t i = 1; i < count; i++)
        if (optima[i].reward + noise_margin(&optima[0], &optima[i]) < scale.wanted)
            optima[i].row = NO_ROW;
    return keep_separate(core, drop_unusable(&core->history, count, optima), optima);
}
