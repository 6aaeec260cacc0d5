#include "measures.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <math.h>

/* The local maxima that some points lead up to. */
struct summits {
    size_t count;
    double *points;
    bool *reached;
};

/* Compass search with short steps, which knows nothing of the methods that it judges. */
static double climb(struct task *task, double *point) {
    const struct space *space = &task->config->space;
    double best = task_reward(task, point);
    for (int halvings = 0; halvings < 18;) {
        double before = best;
        for (size_t i = 0; i < 2 * space->dim; i++) {
            const struct axis *axis = &space->axes[i / 2];
            double kept = point[i / 2], step = ldexp(axis->max - axis->min, -9 - halvings);
            point[i / 2] = clamp(kept + (i % 2 ? step : -step), axis->min, axis->max);
            double reward = task_reward(task, point);
            point[i / 2] = reward > best ? point[i / 2] : kept;
            best = fmax(best, reward);
        }
        halvings += best == before;
    }
    return best;
}

static void summits_add(struct summits *summits, struct task *task, const double *start) {
    const struct space *space = &task->config->space;
    size_t dim = space->dim, index = 0;
    double *point = summits->points + summits->count * dim,
           near = (space->axes->max - space->axes->min) / 100;
    vector_copy(dim, point, start);
    bool reached = climb(task, point) - task_reward(task, start) <= 1e-3;
    while (vector_distance2(dim, point, summits->points + index * dim) > near * near)
        index++;
    summits->count += index == summits->count;
    summits->reached[index] |= reached;
}

static struct summits summits_make(const struct task *task, size_t capacity) {
    return (struct summits){0, memory_new(capacity, task->config->space.dim * sizeof(double)),
                            NEW(bool, capacity)};
}

static void summits_free(struct summits *summits) {
    free(summits->points);
    free(summits->reached);
}

struct tally {
    double sum, least, most;
};

static void tally_add(struct tally *tally, size_t seed, size_t count) {
    double value = (double)count;
    *tally = seed == 1 ? (struct tally){value, value, value}
                       : (struct tally){tally->sum + value, fmin(tally->least, value),
                                        fmax(tally->most, value)};
}

static void tally_print(const struct tally *tally, size_t seeds) {
    if (tally->least == tally->most)
        printf(" %.0f |", tally->most);
    else
        printf(" %.1f (%.0f-%.0f) |", tally->sum / (double)seeds, tally->least, tally->most);
}

static void print_optima(struct task *task, size_t seeds) {
    struct tally listed = {0}, basins = {0}, reached = {0};
    double best = 0, evaluations = 0;
    for (size_t seed = 1; seed <= seeds; seed++) {
        struct optimum *optima;
        task_run(task, seed);
        size_t count = search_optima(task->search, &optima), exact = 0;
        struct summits summits = summits_make(task, count);
        for (size_t k = 0; k < count; k++)
            summits_add(&summits, task, task_point(task, optima[k].row));
        for (size_t k = 0; k < summits.count; k++)
            exact += summits.reached[k];
        tally_add(&listed, seed, count);
        tally_add(&basins, seed, summits.count);
        tally_add(&reached, seed, exact);
        best += count ? optima[0].reward : NAN;
        evaluations += (double)task->evaluations;
        summits_free(&summits);
        free(optima);
    }
    tally_print(&listed, seeds);
    tally_print(&basins, seeds);
    tally_print(&reached, seeds);
    printf(" %.5g | %.0f |", best / (double)seeds, evaluations / (double)seeds);
}

const struct measure optima_measure = {"Listed | Basins | Reached | Best | Evaluations",
                                       print_optima};

static void print_clusters(struct task *task, size_t seeds) {
    size_t dim = task->config->space.dim;
    struct tally clusters = {0}, basins = {0};
    double *room = memory_new(dim * (dim + 1), sizeof *room);
    for (size_t seed = 1; seed <= seeds; seed++) {
        task_run(task, seed);
        size_t count = search_cluster_count(task->search);
        struct summits summits = summits_make(task, count);
        for (size_t k = 0; k < count; k++) {
            struct cluster_view view = {.mean = room, .covariance = room + dim};
            search_cluster_at(task->search, k, &view);
            summits_add(&summits, task, view.mean);
        }
        tally_add(&clusters, seed, count);
        tally_add(&basins, seed, summits.count);
        summits_free(&summits);
    }
    tally_print(&clusters, seeds);
    tally_print(&basins, seeds);
    free(room);
}

const struct measure clusters_measure = {"Clusters | Basins", print_clusters};

static void print_tuning(struct task *task, size_t seeds) {
    const struct space *space = &task->config->space;
    double *start = NEW(double, space->dim + 3 * seeds), *objectives = start + space->dim;
    double *firsts = objectives + seeds, *seconds = firsts + seeds;
    space_start(space, start);
    double baseline = task_reward(task, start);
    printf(" %.3g |", task->score.objective);
    struct tally better = {0};
    for (size_t seed = 1; seed <= seeds; seed++) {
        struct optimum *optima;
        task_run(task, seed);
        size_t count = search_optima(task->search, &optima);
        while (count > 0 && optima[count - 1].reward <= baseline)
            count--;
        tally_add(&better, seed, count);
        task_reward(task, task_point(task, search_history(task->search)->best));
        objectives[seed - 1] = task->score.objective;
        firsts[seed - 1] = task->outputs[0];
        seconds[seed - 1] = task->outputs[1];
        free(optima);
    }
    printf(" %.3g |", values_quantile(seeds, objectives, 0.5));
    tally_print(&better, seeds);
    printf(" %.3g, %.3g |", values_quantile(seeds, firsts, 0.5),
           values_quantile(seeds, seconds, 0.5));
    free(start);
}

const struct measure tuning_measure = {"Baseline | Best | Optima that beat it | Outputs",
                                       print_tuning};
