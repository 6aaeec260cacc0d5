/* Among wiggles a model gains at a steady pace with tiny steps, where a policy would stride. That
 * shows over stretches of its way. */
#pragma once

#include "master/search/core/core.h"

/* Plain data. */
struct stretch {
    double samples;    /* so far in this one */
    double cost, gain; /* at its start; in the one before */
    uint64_t row;      /* at its start */
};

#define FIRST_STRETCH                                                                              \
    { .cost = INFINITY, .gain = INFINITY }

/* Counts a batch, after which `best` is the descent's best row. `spare` is how many more points a
 * batch has than it needs, and `precision` a cost that does not matter. */
bool stretch_is_crawl(struct stretch *stretch, const struct history *history, size_t best,
                      double samples, double spare, double precision);
