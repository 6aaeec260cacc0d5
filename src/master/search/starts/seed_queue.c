#include "master/search/starts/seed_queue.h"

#include "common/base/memory.h"
#include "master/search/core/device.h"
#include "master/search/numerics/linalg.h"

void seed_queue_free(struct seed_queue *queue) {
    free(queue->heap);
}

void seed_queue_insert(struct seed_queue *queue, struct seed seed) {
    RESERVE(queue->heap, queue->capacity, queue->count + 1);
    size_t place = queue->count++;
    for (; place > 0 && queue->heap[(place - 1) / 2].priority < seed.priority;
         place = (place - 1) / 2)
        queue->heap[place] = queue->heap[(place - 1) / 2];
    queue->heap[place] = seed;
}

static struct seed take_top(struct seed_queue *queue) {
    struct seed top = queue->heap[0], last = queue->heap[--queue->count];
    size_t place = 0;
    for (size_t child = 1; child < queue->count; place = child, child = 2 * child + 1) {
        child += child + 1 < queue->count &&
                 queue->heap[child + 1].priority > queue->heap[child].priority;
        if (!(queue->heap[child].priority > last.priority))
            break;
        queue->heap[place] = queue->heap[child];
    }
    queue->heap[place] = last;
    return top;
}

/* The share of the exploration samples that are better. */
static double rank_share(const struct search_core *core, double reward) {
    size_t low = 0, high = core->n_explored;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (core->explored[middle] < reward)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)(core->n_explored - low + 1) / (double)(core->n_explored + 1);
}

static void rate(struct seed *seed, const struct atlas *atlas, const struct seed_weights *weights) {
    const struct history *history = &atlas->core->history;
    struct row_query query = row_query_near(history_point(history, seed->row));
    struct row_match match = {.distance2 = (double)history->dim / 2};
    query.better_than = seed->row;
    if (seed->basin == NO_BASIN)
        row_tree_nearest(&atlas->landmarks, query, 1, &match);
    else
        atlas_nearest(atlas, query, 1, &match);
    seed->isolation = sqrt(match.distance2);
    struct reward_scale scale = atlas_scale(atlas);
    double reward = history->rewards[seed->row];
    bool feasible = history->violations[seed->row] == 0;
    double gap = feasible ? clamp((scale.best - reward) / scale.span, 0.025, 2) : 2;
    double share = feasible ? rank_share(atlas->core, reward) : 2;
    seed->priority = weights->isolation * log(seed->isolation + 1e-300) -
                     weights->rank * log(share) - weights->gap * log(gap) -
                     weights->tries * log1p(seed->tries);
    if (weights->pull > 0 && device_on(atlas->core, DEVICE_SINKS))
        seed->priority -=
            weights->pull * sinks_pull(&atlas->sinks, history, query.point, seed->row);
    if (!device_on(atlas->core, DEVICE_CLUSTERING)) {
        struct rng rng = rng_make(seed->row, 0);
        seed->priority = rng_uniform(&rng) - seed->tries;
    }
    /* The user's own point is worth a descent, however it compares. */
    if (history->stages[seed->row] == STAGE_START && seed->basin == NO_BASIN)
        seed->priority += 2;
}

void seed_queue_push(struct seed_queue *queue, const struct atlas *atlas, struct seed seed) {
    rate(&seed, atlas, &queue->weights);
    seed_queue_insert(queue, seed);
}

bool seed_queue_take_current(struct seed_queue *queue, const struct atlas *atlas,
                             struct seed *seed) {
    while (queue->count) {
        *seed = take_top(queue);
        if (seed->basin == NO_BASIN || atlas_is_current(atlas, seed->basin, seed->row))
            return true;
    }
    return false;
}

/* Priorities fall as better points turn up, so only the top one needs rating again. */
bool seed_queue_pop(struct seed_queue *queue, const struct atlas *atlas, struct seed *seed) {
    while (seed_queue_take_current(queue, atlas, seed)) {
        rate(seed, atlas, &queue->weights);
        if (!queue->count || !(seed->priority < queue->heap[0].priority - 0.05))
            return true;
        seed_queue_insert(queue, *seed);
    }
    return false;
}

void seed_queue_transfer(struct seed_queue *queue, const struct atlas *atlas, bool of_basins,
                         struct codec *codec) {
    CODEC_ARRAY(codec, queue->heap, queue->count, queue->capacity);
    for (size_t i = 0; i < queue->count; i++) {
        const struct seed *seed = &queue->heap[i];
        codec_require(codec,
                      seed->row < atlas->core->history.count &&
                          (of_basins ? seed->basin < atlas->count : seed->basin == NO_BASIN));
    }
}
