/* Runs a search as a config without a budget does, and then goes on for as long again to see
 * whether it was right to stop. */
#pragma once

#include "driver/arguments.h"
#include "driver/driver.h"

enum { CHANCE_BINS = 5 };

/* Estimates of the chance of a find, and what came of them. */
struct forecasts {
    size_t count, finds;
    double chance; /* their sum */
};

struct scores {
    struct forecasts at_stop, by_chance[CHANCE_BINS];
};

/* A search at one time. */
struct snapshot {
    size_t told, optima; /* the second counts those that have converged */
    double best;
    struct search_outlook outlook;
};

struct watch {
    struct driver driver;
    struct scores *scores;
    void (*simulate)(void *context, struct driver *driver, const double *point);
    void *context;
    bool going_on;
    struct snapshot latest; /* taken each time that the run has doubled */
};

/* Fills in the problem's budget, rule and settings, and opens the driver. */
void watch_open(struct watch *watch, struct search_problem problem,
                const struct arguments *arguments, uint64_t seed);
/* Returns whether the search settled before its budget was spent. */
bool watch_until_settled(struct watch *watch);
/* Goes on to twice the evaluations, or to the end of the budget if that is `whole`. */
void watch_go_on(struct watch *watch, bool whole);
void scores_print(const struct scores *scores);

bool families_run(const struct arguments *arguments, struct scores *scores, struct error *error);
/* One landscape for each seed. */
void wells_run(const struct arguments *arguments, struct scores *scores);
/* A seeded one in `one_in` of the audit's runs. */
bool published_run(const struct arguments *arguments, size_t one_in, struct scores *scores,
                   struct error *error);
