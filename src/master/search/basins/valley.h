/* Whether two samples share a basin, from probes on the line between them. One bad probe shows a
 * valley, so they are simulated one at a time (the hill-valley test of Ursem 1999). A probe at the
 * share t of the way is good if, with warped rewards,
 *
 *     probe + slack - from >= max(0, strictness t (to - from))
 *
 * In a fit, a good probe on the way down ends the test if the residuals r are nearly straight:
 *
 *     |r(probe) - r(from) - t (r(to) - r(from))| < straight_bend |r(to) - r(from)| */
#pragma once

#include "master/search/core/batch.h"
#include "master/search/core/core.h"
#include "master/search/numerics/warp.h"

enum valley_result { VALLEY_PROBING, VALLEY_FOUND, VALLEY_NONE };

struct valley_test {
    size_t from, to; /* rows; the second is the better */
    size_t basin;    /* the other one, for the caller */
    size_t done, needed, failures;
    size_t copies; /* further simulations of each probe, to average out noise */
    struct {
        double from_reward;
        double strictness;
        double slack;           /* a difference in reward that means nothing */
        double violation_slack; /* the same in violation */
        struct warp warp;
    } rule;
    double depth; /* how much worse than `from` the last probe was; 0 if it was not feasible */
};

/* Judges the batch's probe, unless none is done yet, and plans the next. */
enum valley_result valley_test_advance(struct valley_test *test, const struct search_core *core,
                                       struct batch *batch);
/* Whether the test ran along nearly the line between these two rows. */
bool valley_test_covers(const struct valley_test *test, const struct history *history, size_t from,
                        size_t to);
void valley_test_transfer(struct valley_test *test, const struct history *history, size_t n_basins,
                          struct codec *codec);
