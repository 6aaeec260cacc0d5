/* Points that one descent wants simulated together. It plans again once all are answered,
 * but for the optional ones. */
#pragma once

#include "master/search/core/history.h"

struct batch {
    size_t dim, count, issued, answered, capacity;
    size_t optional; /* the last points: they go to workers that come free before the others are
                        back */
    enum stage stage;
    bool is_test; /* of what a solver has reached, and no part of its way down */
    bool repeat;  /* the points are simulated even if they have been */
    double *points;
    size_t *rows; /* NO_ROW until answered, or if the point was not simulated */
};

void batch_begin(struct batch *batch, enum stage stage);
void batch_begin_test(struct batch *batch);
/* Returns the room for one more point. */
double *batch_add(struct batch *batch);
/* Adds a point that has been simulated. */
void batch_add_row(struct batch *batch, const struct history *history, size_t row);
/* Adds this many copies of a point, to be simulated afresh. */
void batch_add_repeats(struct batch *batch, const double *point, size_t count);
/* Over the simulations that succeeded; NaN if none did. */
double batch_mean_reward(const struct batch *batch, const struct history *history);
void batch_free(struct batch *batch);
void batch_transfer(struct batch *batch, const struct history *history, struct codec *codec);

static inline bool row_succeeded(const struct history *history, size_t row) {
    return row != NO_ROW && isfinite(history->rewards[row]);
}
