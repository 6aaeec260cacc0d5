/* The optima that descents keep running into. In many dimensions nearly every point drains into
 * the widest few basins, so the others are found by starting away from those. */
#pragma once

#include "common/base/rng.h"
#include "master/search/core/history.h"

enum { MOST_SINKS = 16 };

struct sinks {
    size_t count;
    struct sink {
        size_t row, basin;
        double catches;
    } all[MOST_SINKS];
};

void sinks_note_catch(struct sinks *sinks, size_t basin, size_t row);
/* The logarithm of how strongly they draw a descent from this point. The sink at row `own`, if
 * any, counts as being at a middling distance. */
double sinks_pull(const struct sinks *sinks, const struct history *history, const double *point,
                  size_t own);
/* A smooth least distance to the sinks that have caught more than one descent; 1 if none has. */
double sinks_distance(const struct sinks *sinks, const struct history *history,
                      const double *point);
/* Draws some coordinates of the point again, where that lessens the pull. */
void sinks_shun(const struct sinks *sinks, const struct history *history, struct rng *rng,
                double *point);
void sinks_transfer(struct sinks *sinks, const struct history *history, struct codec *codec);
