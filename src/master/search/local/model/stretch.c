#include "master/search/local/model/stretch.h"

/* It crawls if, over this many samples for each parameter and two more, it moves less than the
 * second number for each, yet gains this share of what it did before, and this many precisions.
 * Looser limits also take long curved valleys from the model, which is faster there. */
static const double stretch_samples = 8, crawling_move = 0.003, steady_gain = 0.6,
                    least_crawling_gain = 100;

bool stretch_is_crawl(struct stretch *stretch, const struct history *history, size_t best,
                      double samples, double spare, double precision) {
    double dim = (double)history->dim, cost = -history->rewards[best];
    stretch->samples += samples;
    if (stretch->samples < stretch_samples * (dim + 2 + spare))
        return false;
    double gain = stretch->cost - cost, before = stretch->gain;
    double moved = history_distance(history, best, stretch->row % history->count);
    *stretch = (struct stretch){.cost = cost, .gain = gain, .row = best};
    return gain > steady_gain * before && moved < crawling_move * sqrt(dim) &&
           gain > least_crawling_gain * precision;
}
