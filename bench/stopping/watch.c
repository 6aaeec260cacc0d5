#include "watch.h"

#include "common/base/memory.h"

#include <math.h>

enum { FIRST_SNAPSHOT_A_PARAMETER = 30 };
static const double bin_ends[CHANCE_BINS] = {0.02, 0.04, 0.1, 0.3, 1};
/* A better optimum gains this share of the objective, or of the least size. */
static const double gain_share = 1e-3, least_size = 0.01;

static bool is_settled(void *watch, const struct search_standing *standing) {
    return standing->settled && !((const struct watch *)watch)->going_on;
}

void watch_open(struct watch *watch, struct search_problem problem,
                const struct arguments *arguments, uint64_t seed) {
    problem.seed = seed;
    problem.budget = arguments_budget(arguments, DEFAULT_EVALUATIONS_PER_PARAMETER * problem.dim);
    problem.in_flight = arguments->in_flight;
    problem.options = arguments->search;
    problem.stop = is_settled;
    problem.stop_context = watch;
    problem.surveyed = LEEWAY_OPTIMA;
    driver_open(&watch->driver, &problem);
}

static struct snapshot take_snapshot(const struct driver *driver) {
    struct snapshot snapshot = {driver->told, .outlook = search_outlook(driver->search)};
    struct optimum *optima;
    size_t count = search_optima(driver->search, &optima);
    for (size_t i = 0; i < count; i++)
        snapshot.optima += optima[i].converged;
    snapshot.best = count ? optima[0].reward + 3 * optima[0].standard_error : NAN;
    free(optima);
    return snapshot;
}

static void score(struct forecasts *forecasts, struct snapshot then, struct snapshot now) {
    bool better = now.outlook.last_gain >= then.told &&
                  now.best - then.best > gain_share * fmax(fabs(then.best), least_size);
    bool added = now.optima > then.optima && now.outlook.last_new + 1 > then.told;
    forecasts->count++;
    forecasts->finds += better || added;
    forecasts->chance += then.outlook.chance;
}

static void note_doubling(struct watch *watch) {
    struct snapshot then = watch->latest;
    watch->latest = take_snapshot(&watch->driver);
    size_t bin = 0;
    while (bin < CHANCE_BINS && !(then.outlook.chance <= bin_ends[bin]))
        bin++;
    if (then.told && bin < CHANCE_BINS)
        score(&watch->scores->by_chance[bin], then, watch->latest);
}

static void run_to(struct watch *watch, size_t end) {
    struct driver *driver = &watch->driver;
    for (const double *point; driver->told < end && (point = driver_next(driver));) {
        watch->simulate(watch->context, driver, point);
        if (driver->told == 2 * watch->latest.told ||
            driver->told == FIRST_SNAPSHOT_A_PARAMETER * driver->dim)
            note_doubling(watch);
    }
}

bool watch_until_settled(struct watch *watch) {
    run_to(watch, SIZE_MAX);
    return search_has_stopped(watch->driver.search);
}

void watch_go_on(struct watch *watch, bool whole) {
    struct snapshot stop = take_snapshot(&watch->driver);
    watch->going_on = true;
    if (2 * stop.told <= watch->driver.budget) {
        run_to(watch, 2 * stop.told);
        if (stop.outlook.settled)
            score(&watch->scores->at_stop, stop, take_snapshot(&watch->driver));
    }
    if (whole)
        run_to(watch, SIZE_MAX);
}

static void print_forecasts(const char *label, const struct forecasts *forecasts) {
    double count = fmax(1, (double)forecasts->count);
    printf("%-12s %6zu %9.1f%% %6.1f%%\n", label, forecasts->count, 100 * forecasts->chance / count,
           100 * (double)forecasts->finds / count);
}

void scores_print(const struct scores *scores) {
    printf("\nThe chance of a find in as many evaluations again\n%-12s %6s %10s %7s\n", "estimate",
           "times", "estimated", "seen");
    for (size_t bin = 0; bin < CHANCE_BINS; bin++) {
        char *label =
            memory_printf("%g to %g%%", bin ? 100 * bin_ends[bin - 1] : 0, 100 * bin_ends[bin]);
        print_forecasts(label, &scores->by_chance[bin]);
        free(label);
    }
    print_forecasts("at the stop", &scores->at_stop);
}
