/* Random Gaussian wells of nearly equal height and unequal width. Narrow ones beside wide ones are
 * what a count of finds misses most easily. */
#include "watch.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "common/base/rng.h"

#include <math.h>

#define WELLS_STREAM (UINT64_C(1) << 42)

enum { WELLS = 6, LEAST_DIM = 2, MOST_DIM = 4 };
static const double reached_distance = 0.02;

struct wells {
    size_t dim;
    struct {
        double centre[MOST_DIM], height, width;
    } each[WELLS];
};

static double draw(struct rng *rng, double low, double high) {
    return low + (high - low) * rng_uniform(rng);
}

static struct wells wells_make(uint64_t seed) {
    struct rng rng = rng_make(seed, WELLS_STREAM);
    struct wells wells = {.dim = LEAST_DIM + seed % (MOST_DIM - LEAST_DIM + 1)};
    for (size_t i = 0; i < WELLS; i++) {
        for (size_t axis = 0; axis < wells.dim; axis++)
            wells.each[i].centre[axis] = draw(&rng, 0.1, 0.9);
        wells.each[i].height = draw(&rng, 0.9, 1);
        wells.each[i].width = draw(&rng, 0.08, 0.2);
    }
    return wells;
}

static double height_at(const struct wells *wells, const double *point) {
    double height = 0;
    for (size_t i = 0; i < WELLS; i++)
        height = fmax(height, wells->each[i].height *
                                  exp(-vector_distance2(wells->dim, point, wells->each[i].centre) /
                                      (2 * pow(wells->each[i].width, 2))));
    return height;
}

static void simulate(void *wells, struct driver *driver, const double *point) {
    driver_tell(driver, height_at(wells, point), NULL, NULL);
}

/* Returns how many wells are listed. Those that lie under another are no optima. */
static size_t count_listed(const struct wells *wells, const struct driver *driver, size_t *total) {
    struct optimum *optima;
    size_t count = search_optima(driver->search, &optima), listed = 0;
    for (size_t i = 0; i < WELLS; i++) {
        const double *centre = wells->each[i].centre;
        if (height_at(wells, centre) > wells->each[i].height)
            continue;
        bool reached = false;
        for (size_t k = 0; k < count; k++)
            reached |= vector_distance2(wells->dim, driver->points + optima[k].row * wells->dim,
                                        centre) < reached_distance * reached_distance;
        listed += reached;
        ++*total;
    }
    free(optima);
    return listed;
}

void wells_run(const struct arguments *arguments, struct scores *scores) {
    struct axis axes[MOST_DIM];
    for (size_t axis = 0; axis < MOST_DIM; axis++)
        axes[axis] = (struct axis){.min = 0, .max = 1};
    size_t runs = 0, settled = 0, evaluations = 0, listed = 0, total = 0;
    for (size_t seed = arguments->first_seed; seed <= arguments->last_seed; seed++, runs++) {
        struct wells wells = wells_make(seed);
        struct watch watch = {.scores = scores, .simulate = simulate, .context = &wells};
        watch_open(&watch, (struct search_problem){.dim = wells.dim, .axes = axes}, arguments,
                   seed);
        settled += watch_until_settled(&watch);
        evaluations += watch.driver.told;
        listed += count_listed(&wells, &watch.driver, &total);
        watch_go_on(&watch, false);
        driver_close(&watch.driver);
    }
    printf("%zu runs, %zu settled, %zu evaluations on average; %zu of %zu wells listed\n", runs,
           settled, evaluations / (runs ? runs : 1), listed, total);
}
