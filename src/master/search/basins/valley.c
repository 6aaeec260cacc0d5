#include "master/search/basins/valley.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"

/* Uneven, so that the probes do not land on evenly spaced optima. A poor optimum's own valley is
 * close to it, so they lean that way. */
static const double places[] = {0.43, 0.17, 0.71, 0.06};
/* A test that starts within this share of the way from the last would show the same. */
static const double same_line = 0.4;
enum { MOST_COPIES = 16 };

static bool shows_valley(struct valley_test *test, const struct history *history,
                         const struct batch *batch) {
    size_t row = batch->count ? batch->rows[0] : NO_ROW;
    double reward = batch_mean_reward(batch, history) + test->rule.slack;
    test->depth = row_succeeded(history, row) ? test->rule.from_reward - reward : 0;
    /* Simulators also fail at random, so only a third failure shows a valley. */
    if (!row_succeeded(history, row)) {
        test->needed++;
        return ++test->failures > 2;
    }
    if (row == test->from || row == test->to)
        return false;
    if (history->violations[row] > history->violations[test->from] + test->rule.violation_slack) {
        test->depth = 0;
        return true;
    }
    if (history->violations[test->from] > test->rule.violation_slack)
        return false;
    double whole =
        warp_apply(&test->rule.warp, -test->rule.from_reward, -history->rewards[test->to]);
    double part = warp_apply(&test->rule.warp, -test->rule.from_reward, -reward);
    return !(part <= fmin(0, test->rule.strictness * places[test->done - 1] * whole));
}

enum valley_result valley_test_advance(struct valley_test *test, const struct search_core *core,
                                       struct batch *batch) {
    const struct history *history = &core->history;
    if (test->done && shows_valley(test, history, batch))
        return VALLEY_FOUND;
    if (test->done >= test->needed || test->done == LENGTH(places))
        return VALLEY_NONE;
    const double *from = history_point(history, test->from), *to = history_point(history, test->to);
    double place = places[test->done++];
    batch_begin(batch, test->copies ? STAGE_REPEAT : STAGE_PROBE);
    batch->is_test = true;
    batch->repeat = test->copies > 0;
    while (batch->count <= test->copies) {
        double *point = batch_add(batch);
        for (size_t i = 0; i < history->dim; i++)
            point[i] = from[i] + place * (to[i] - from[i]);
        domain_repair(&core->problem, point);
    }
    return VALLEY_PROBING;
}

bool valley_test_covers(const struct valley_test *test, const struct history *history, size_t from,
                        size_t to) {
    return test->done && test->to == to &&
           history_distance(history, from, test->from) <
               same_line * history_distance(history, from, to);
}

void valley_test_transfer(struct valley_test *test, const struct history *history, size_t n_basins,
                          struct codec *codec) {
    codec_index(codec, &test->from, history->count);
    codec_index(codec, &test->to, history->count);
    codec_index(codec, &test->basin, n_basins ? n_basins : 1);
    codec_index(codec, &test->done, LENGTH(places) + 1);
    codec_index(codec, &test->copies, MOST_COPIES);
    CODEC_VALUE(codec, test->needed);
    CODEC_VALUE(codec, test->failures);
    CODEC_VALUE(codec, test->rule);
    CODEC_VALUE(codec, test->depth);
}
