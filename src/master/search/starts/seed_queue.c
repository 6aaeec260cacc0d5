#include "master/search/starts/seed_queue.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* Gaps beyond these shares of the span rank alike. An infeasible sample has the largest. */
static const double smallest_gap = 0.025, largest_gap = 2;
/* The user's own point is worth a descent, however it compares. */
static const double start_bonus = 2;
/* A seed whose priority is this close to the top one's is taken without rating that again. */
static const double close_enough = 0.05;
static const double isolation_power = 0.6;

double seed_isolation_weight(size_t dim) {
    return pow((double)dim, isolation_power);
}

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

static void rate(struct seed *seed, const struct registry *registry, struct seed_weights weights) {
    const struct search_core *core = registry->core;
    const struct history *history = &core->history;
    struct row_query query = row_query_near(history_point(history, seed->row));
    struct row_match match = {.distance2 = (double)history->dim / 2};
    query.better_than = seed->row;
    if (seed->basin == NO_BASIN)
        row_tree_nearest(&registry->landmarks, query, 1, &match);
    else
        registry_nearest(registry, query, 1, &match);
    seed->isolation = sqrt(match.distance2);
    struct reward_scale scale = registry_scale(registry);
    double reward = history->rewards[seed->row], ranked = (double)core->explored.count + 1;
    double gap = largest_gap, share = largest_gap;
    if (history->violations[seed->row] == 0) {
        gap = clamp((scale.best - reward) / scale.span, smallest_gap, largest_gap);
        share = 1 - (double)ranking_below(&core->explored, reward) / ranked;
    } else {
        /* The less it breaks the constraints beside the nearest miss, the better. */
        gap *= 1 + log1p(history->violations[seed->row] / (history->violations[history->best] + 1));
    }
    seed->priority = weights.isolation * log(seed->isolation + 1e-300) - weights.rank * log(share) -
                     weights.gap * log(gap) - weights.tries * log1p(seed->tries);
    if (!component_on(core, COMPONENT_CLUSTERING)) {
        struct rng rng = rng_make(seed->row, 0);
        seed->priority = rng_uniform(&rng) - seed->tries;
    }
    if (history->stages[seed->row] == STAGE_START && seed->basin == NO_BASIN)
        seed->priority += start_bonus;
}

void seed_queue_push(struct seed_queue *queue, const struct registry *registry,
                     struct seed_weights weights, struct seed seed) {
    if (!row_succeeded(&registry->core->history, seed.row))
        return;
    rate(&seed, registry, weights);
    seed_queue_insert(queue, seed);
}

bool seed_queue_take_current(struct seed_queue *queue, const struct registry *registry,
                             struct seed *seed) {
    while (queue->count) {
        *seed = take_top(queue);
        if (seed->basin == NO_BASIN || registry_is_current(registry, seed->basin, seed->row))
            return true;
    }
    return false;
}

/* Priorities fall as better points turn up, so only the top one needs rating again. */
bool seed_queue_pop(struct seed_queue *queue, const struct registry *registry,
                    struct seed_weights weights, struct seed *seed) {
    while (seed_queue_take_current(queue, registry, seed)) {
        rate(seed, registry, weights);
        if (!queue->count || !(seed->priority < queue->heap[0].priority - close_enough))
            return true;
        seed_queue_insert(queue, *seed);
    }
    return false;
}

bool seed_queue_has(const struct seed_queue *queue, size_t basin) {
    for (size_t i = 0; i < queue->count; i++)
        if (queue->heap[i].basin == basin)
            return true;
    return false;
}

void seed_queue_transfer(struct seed_queue *queue, const struct registry *registry, bool of_basins,
                         struct codec *codec) {
    CODEC_ARRAY(codec, queue->heap, queue->count, queue->capacity);
    for (size_t i = 0; i < queue->count; i++) {
        const struct seed *seed = &queue->heap[i];
        codec_require(codec,
                      seed->row < registry->core->history.count &&
                          (of_basins ? seed->basin < registry->count : seed->basin == NO_BASIN));
    }
}
