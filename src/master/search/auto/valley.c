#include "master/search/auto/valley.h"

#include "common/base/memory.h"
#include "master/search/domain.h"
#include "master/search/numerics/linalg.h"

/* Uneven, so that the probes do not land on evenly spaced optima. A poor optimum's own valley is
 * close to it, so they lean that way. */
static const double places[] = {0.43, 0.17, 0.71, 0.06};

static bool shows_valley(const struct valley_test *test, const struct history *history,
                         size_t row) {
    if (!row_succeeded(history, row))
        return true;
    if (row == test->from || row == test->to)
        return false;
    if (history->violations[row] > 0 || history->violations[test->from] > 0)
        return history->violations[row] > history->violations[test->from];
    double from = -history->rewards[test->from];
    double whole = warp_apply(&test->rule.warp, from, -history->rewards[test->to]);
    double part = warp_apply(&test->rule.warp, from, -history->rewards[row] - test->rule.slack);
    return !(part <= fmin(0, test->rule.strictness * places[test->done - 1] * whole));
}

enum valley_result valley_test_advance(struct valley_test *test, const struct search_core *core,
                                       struct batch *batch) {
    const struct history *history = &core->history;
    size_t row = test->done && batch->count ? batch->rows[0] : NO_ROW;
    test->rule.depth = row_succeeded(history, row)
                           ? history->rewards[test->from] - history->rewards[row] - test->rule.slack
                           : 0;
    if (test->done && shows_valley(test, history, row))
        return VALLEY_FOUND;
    if (test->done >= test->needed || test->done == LENGTH(places))
        return VALLEY_NONE;
    batch_begin(batch, STAGE_PROBE);
    double *point = batch_add(batch), place = places[test->done++];
    const double *from = history_point(history, test->from), *to = history_point(history, test->to);
    for (size_t i = 0; i < history->dim; i++)
        point[i] = from[i] + place * (to[i] - from[i]);
    domain_repair(&core->problem, point);
    return VALLEY_PROBING;
}

void valley_test_transfer(struct valley_test *test, const struct history *history, size_t n_basins,
                          struct codec *codec) {
    codec_index(codec, &test->from, history->count);
    codec_index(codec, &test->to, history->count);
    codec_index(codec, &test->basin, n_basins);
    codec_index(codec, &test->done, LENGTH(places) + 1);
    CODEC_VALUE(codec, test->needed);
    CODEC_VALUE(codec, test->rule);
}
