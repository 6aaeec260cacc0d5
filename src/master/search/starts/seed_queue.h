/* Places to start from, best first. A place ranks high if its reward is good and no better point
 * is near, so the queue yields the roots of a reward-weighted nearest-better clustering. */
#pragma once

#include "master/search/basins/registry.h"

struct seed {
    size_t row;
    size_t basin;     /* NO_BASIN for a lone sample */
    double isolation; /* the distance to the nearest better point */
    double priority;
    double tries;
};

/* The priority is a weighted sum of the logarithms of these. */
struct seed_weights {
    double isolation;
    double rank; /* among the exploration samples */
    double gap;  /* to the best reward */
    double tries;
    double pull; /* of the sinks */
};

struct seed_queue {
    struct seed_weights weights;
    struct seed *heap;
    size_t count, capacity;
};

void seed_queue_free(struct seed_queue *queue);
void seed_queue_push(struct seed_queue *queue, const struct atlas *atlas, struct seed seed);
/* Skips basins that have since moved or merged. False if the queue is empty. */
bool seed_queue_pop(struct seed_queue *queue, const struct atlas *atlas, struct seed *seed);
/* For a caller that sets the priorities itself. */
void seed_queue_insert(struct seed_queue *queue, struct seed seed);
bool seed_queue_take_current(struct seed_queue *queue, const struct atlas *atlas,
                             struct seed *seed);
void seed_queue_transfer(struct seed_queue *queue, const struct atlas *atlas, bool of_basins,
                         struct codec *codec);
