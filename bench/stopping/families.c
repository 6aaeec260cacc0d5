/* The seeded families, whose optima are known. */
#include "watch.h"

#include "quality/problems/trial.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <string.h>

struct tally {
    size_t runs, settled;
    double found, reachable; /* sums of shares of the optima: at the stop, and with the budget */
    double *ratios, *evaluations;
};

static void simulate(void *trial, struct driver *driver, const double *point) {
    double residuals[PROBLEM_MAX_RESIDUALS];
    driver_tell(driver, trial_evaluate(trial, point, residuals), residuals, NULL);
}

static void run_trial(struct trial *trial, const struct arguments *arguments, uint64_t seed,
                      struct scores *scores, struct tally *tallies) {
    struct watch watch = {.scores = scores, .simulate = simulate, .context = trial};
    watch_open(&watch,
               (struct search_problem){.dim = trial->dim,
                                       .axes = trial->problem.axes,
                                       .n_residuals = trial->n_residuals},
               arguments, seed);
    bool settled = watch_until_settled(&watch);
    size_t hits = trial->n_hits;
    double evaluations = (double)trial->evaluations;
    watch_go_on(&watch, hits < trial->n_optima);
    driver_close(&watch.driver);
    for (struct tally *tally = tallies; tally < tallies + 2; tally++) {
        tally->settled += settled;
        tally->found += (double)hits / (double)trial->n_optima;
        tally->reachable += (double)trial->n_hits / (double)trial->n_optima;
        tally->ratios[tally->runs] = evaluations / (hits ? (double)trial->hit_at[hits - 1] : 1);
        tally->evaluations[tally->runs++] = evaluations;
    }
}

static struct tally tally_make(size_t runs) {
    double *room = NEW(double, 2 * runs);
    return (struct tally){.ratios = room, .evaluations = room + runs};
}

/* Frees the tally. */
static void print_tally(const char *name, struct tally *tally) {
    double runs = (double)tally->runs;
    if (tally->runs)
        printf("%-12s %5zu %7.0f%% %6.1f%% %10.1f%% %11.0f %6.1f\n", name, tally->runs,
               100 * (double)tally->settled / runs, 100 * tally->found / runs,
               100 * tally->reachable / runs, values_quantile(tally->runs, tally->evaluations, 0.5),
               values_quantile(tally->runs, tally->ratios, 0.5));
    fflush(stdout);
    free(tally->ratios);
}

/* The others need data files, or have no known list of optima. */
static size_t count_families(void) {
    size_t count = 0;
    while (strcmp(problem_name(count++), "gearshift") != 0)
        continue;
    return count;
}

bool families_run(const struct arguments *arguments, struct scores *scores, struct error *error) {
    size_t count = count_families(), seeds = arguments->last_seed - arguments->first_seed + 1;
    struct tally tallies[2]; /* of all, and of one family */
    tallies[0] = tally_make(count * seeds);
    bool opened = true;
    printf("%-12s %5s %8s %7s %11s %11s %6s\n", "problem", "runs", "settled", "found",
           "with budget", "evaluations", "ratio");
    for (size_t index = 0; index < count && opened; index++) {
        const char *name = problem_name(index);
        if (!arguments_choose(arguments, name) &&
            !arguments_choose(arguments, problem_group(index)))
            continue;
        tallies[1] = tally_make(seeds);
        for (size_t seed = arguments->first_seed; seed <= arguments->last_seed && opened; seed++) {
            struct trial *trial = trial_open(name, seed, NULL, error);
            opened = trial != NULL;
            if (opened) {
                run_trial(trial, arguments, seed, scores, tallies);
                trial_close(trial);
            }
        }
        print_tally(name, &tallies[1]);
    }
    print_tally("all", tallies);
    return opened;
}
