#include "master/search/basins/valley.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"

/* Uneven, so that the probes do not land on evenly spaced optima. A poor optimum's own valley is
 * close to it, so they lean that way. */
static const double places[] = {0.43, 0.17, 0.71, 0.06};
/* A test that starts within this share of the way from the last would show the same. */
static const double same_line = 0.4;
/* More saves probes in a fit, and takes more small basins for slopes. */
static const double straight_bend = 0.2;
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

/* One probe's residuals say more than several probes' costs. Between two optima they cannot be
 * straight, so a small bend there is what matters and this does not apply. */
static bool shows_straight_way(const struct valley_test *test, const struct search_core *core,
                               size_t row) {
    const struct history *history = &core->history;
    size_t count = history->n_residuals;
    if (test->rule.strictness == 0 || count < history->dim || core->problem.groups ||
        !row_succeeded(history, row))
        return false;
    const double *from = history->residuals + test->from * count,
                 *to = history->residuals + test->to * count,
                 *probe = history->residuals + row * count;
    double bend2 = 0;
    for (size_t k = 0; k < count; k++)
        bend2 += pow(probe[k] - from[k] - places[test->done - 1] * (to[k] - from[k]), 2);
    return bend2 < straight_bend * straight_bend * vector_distance2(count, from, to);
}

enum valley_result valley_test_advance(struct valley_test *test, const struct search_core *core,
                                       struct batch *batch) {
    const struct history *history = &core->history;
    if (test->done && shows_valley(test, history, batch))
        return VALLEY_FOUND;
    if (test->done >= test->needed || test->done == LENGTH(places) ||
        (test->done && shows_straight_way(test, core, batch->rows[0])))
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
