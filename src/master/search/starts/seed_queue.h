/* Reward-weighted nearest-better clustering, kept up to date as a queue. A place ranks high if its
 * reward is good and no better point is near, so the queue yields the clusters' roots (Preuss,
 * "Niching the CMA-ES via nearest-better clustering", 2010). */
#pragma once

#include "master/search/basins/registry.h"

struct seed {
    size_t row;
    size_t basin;     /* NO_BASIN for a lone sample */
    double isolation; /* the distance to the nearest better point */
    double priority;
    double tries;
};

/* priority = isolation log d - rank log r - gap log g - tries log(1 + t), where d is the seed's
 * isolation, r the share of exploration samples that are better, g its gap to the best reward as a
 * share of the span, and t its tries. */
struct seed_weights {
    double isolation, rank, gap, tries;
};

/* All zeros is an empty queue. */
struct seed_queue {
    struct seed *heap;
    size_t count, capacity;
};

/* Distances differ less in many dimensions, so there they weigh more. */
double seed_isolation_weight(size_t dim);

void seed_queue_free(struct seed_queue *queue);
/* Leaves out a sample that failed. */
void seed_queue_push(struct seed_queue *queue, const struct registry *registry,
                     struct seed_weights weights, struct seed seed);
/* Skips basins that have since moved or merged. False if the queue is empty. */
bool seed_queue_pop(struct seed_queue *queue, const struct registry *registry,
                    struct seed_weights weights, struct seed *seed);
/* For a caller that sets the priorities itself. */
void seed_queue_insert(struct seed_queue *queue, struct seed seed);
bool seed_queue_take_current(struct seed_queue *queue, const struct registry *registry,
                             struct seed *seed);
bool seed_queue_has(const struct seed_queue *queue, size_t basin);
void seed_queue_transfer(struct seed_queue *queue, const struct registry *registry, bool of_basins,
                         struct codec *codec);
