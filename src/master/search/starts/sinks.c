#include "master/search/starts/sinks.h"

#include "master/search/numerics/linalg.h"

/* A full list gives its weakest place to the newcomer. */
void sinks_note_catch(struct sinks *sinks, size_t basin, size_t row) {
    size_t place = 0, weakest = 0;
    for (; place < sinks->count && sinks->all[place].basin != basin; place++)
        weakest = sinks->all[place].catches < sinks->all[weakest].catches ? place : weakest;
    if (place == sinks->count) {
        place = place < MOST_SINKS ? sinks->count++ : weakest;
        sinks->all[place].catches = 0;
    }
    sinks->all[place] = (struct sink){row, basin, sinks->all[place].catches + 1};
}

double sinks_pull(const struct sinks *sinks, const struct history *history, const double *point,
                  size_t own) {
    double pull = 0.3, catches = 1;
    for (const struct sink *sink = sinks->all; sink < sinks->all + sinks->count; sink++) {
        /* Scaled so that two random points are 1 apart. */
        double distance2 = 6 / (double)history->dim *
                           vector_distance2(history->dim, point, history_point(history, sink->row));
        double softened = sink->row == own ? 0.85 : 0.2 + distance2;
        pull += sink->catches / (softened * softened * softened * softened);
        catches += sink->catches;
    }
    return log(pull / catches + 0.02);
}

double sinks_distance(const struct sinks *sinks, const struct history *history,
                      const double *point) {
    double sum = 0;
    for (const struct sink *sink = sinks->all; sink < sinks->all + sinks->count; sink++)
        if (sink->catches > 1)
            sum += pow(vector_distance2(history->dim, point, history_point(history, sink->row)) +
                           1e-12,
                       -4);
    return sum > 0 ? pow(sum, -0.125) : 1;
}

void sinks_shun(const struct sinks *sinks, const struct history *history, struct rng *rng,
                double *point) {
    double pull = sinks_pull(sinks, history, point, NO_ROW);
    for (size_t tries = rng_below(rng, history->dim * 3 / 2); tries > 0; tries--) {
        size_t i = rng_below(rng, history->dim);
        double kept = point[i];
        point[i] = rng_uniform(rng);
        double changed = sinks_pull(sinks, history, point, NO_ROW);
        point[i] = changed < pull ? point[i] : kept;
        pull = fmin(pull, changed);
    }
}

void sinks_transfer(struct sinks *sinks, const struct history *history, struct codec *codec) {
    codec_index(codec, &sinks->count, MOST_SINKS + 1);
    CODEC_VALUE(codec, sinks->all);
    for (size_t i = 0; i < sinks->count; i++)
        codec_require(codec, sinks->all[i].row < history->count);
}
