/* The audit's problems: is the list at the stop as good as that of the whole budget? */
#include "watch.h"

#include "audit/known.h"
#include "audit/verdict.h"

#include "common/base/memory.h"

#include <math.h>

#define NOISE_STREAM (UINT64_C(1) << 41)

/* The first of each pair is for the stop, and the second for the whole budget. */
struct tally {
    size_t runs, settled, evaluations[2], right[2], converged[2], false_optima[2];
};

struct run {
    struct posed posed;
    double best, *objectives;
    struct rng rng;
};

static void simulate(void *context, struct driver *driver, const double *point) {
    struct run *run = context;
    double outputs[MOST_OUTPUTS];
    run->objectives[driver->told] = posed_simulate(&run->posed, point, &run->rng, outputs);
    driver_tell(driver, -run->objectives[driver->told], outputs, outputs);
}

/* Returns whether rank 1 is the known best, and converged. */
static bool judge_list(const struct run *run, const struct driver *driver, struct tally *tally,
                       size_t when) {
    struct optimum *listed;
    size_t count = search_optima(driver->search, &listed);
    struct verdict verdict =
        judge(&run->posed, run->best,
              &(struct outcome){driver->told, count, driver->points, run->objectives, listed});
    bool right = !verdict.counts[FAULT_MISSED] && !verdict.counts[FAULT_OPEN];
    tally->evaluations[when] += driver->told;
    tally->right[when] += right;
    tally->converged[when] += verdict.converged;
    tally->false_optima[when] += verdict.counts[FAULT_FALSE];
    free(listed);
    return right;
}

static void run_case(struct run *run, const struct arguments *arguments, uint64_t seed,
                     struct scores *scores, struct tally *tally) {
    const struct posed *posed = &run->posed;
    struct search_problem problem = {.dim = posed->dim,
                                     .axes = posed->axes,
                                     .screen = posed_screen,
                                     .screen_context = &run->posed};
    if (posed->form == FORM_FIT)
        problem.n_residuals = posed->source->n_residuals;
    else
        *(posed->form == FORM_SCREENS ? &problem.n_screens : &problem.n_constraints) =
            posed->source->n_constraints;
    struct watch watch = {.scores = scores, .simulate = simulate, .context = run};
    watch_open(&watch, problem, arguments, seed);
    run->rng = rng_make(seed, NOISE_STREAM);
    run->objectives = NEW(double, watch.driver.budget);
    tally->runs++;
    tally->settled += watch_until_settled(&watch);
    size_t stop = watch.driver.told;
    bool right = judge_list(run, &watch.driver, tally, 0);
    watch_go_on(&watch, true);
    if (judge_list(run, &watch.driver, tally, 1) && !right)
        printf("too soon: %s%s, %s, seed %zu, at %zu\n", posed->source->name,
               form_suffixes[posed->form], variant_names[posed->variant], (size_t)seed, stop);
    driver_close(&watch.driver);
    free(run->objectives);
}

static void print_tally(const char *name, const struct tally *tally) {
    double runs = fmax(1, (double)tally->runs);
    printf("%-9s %5zu %7.0f%% %6.0f%%", name, tally->runs, 100 * (double)tally->settled / runs,
           100 * (double)tally->evaluations[0] / fmax(1, (double)tally->evaluations[1]));
    for (size_t when = 0; when < 2; when++)
        printf(" %8.1f%% %9zu %5zu", 100 * (double)tally->right[when] / runs,
               tally->converged[when], tally->false_optima[when]);
    putchar('\n');
}

static void print_tallies(const struct tally *tallies) {
    struct tally all = {0};
    printf("%32s %25s %25s\n%-9s %5s %8s %7s", "", "at the stop", "with the whole budget",
           "variant", "runs", "settled", "spent");
    puts("     right converged false     right converged false");
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
        const struct tally *tally = &tallies[variant];
        print_tally(variant_names[variant], tally);
        all.runs += tally->runs;
        all.settled += tally->settled;
        for (size_t when = 0; when < 2; when++) {
            all.evaluations[when] += tally->evaluations[when];
            all.right[when] += tally->right[when];
            all.converged[when] += tally->converged[when];
            all.false_optima[when] += tally->false_optima[when];
        }
    }
    print_tally("all", &all);
}

bool published_run(const struct arguments *arguments, size_t one_in, struct scores *scores,
                   struct error *error) {
    struct tally tallies[VARIANT_COUNT] = {0};
    for (size_t index = 0; published_at(index); index++) {
        const struct published *source = published_at(index);
        struct known known;
        if (!is_audited(source) || !arguments_choose(arguments, source->name))
            continue;
        if (!known_read(&known, source, error))
            return false;
        for (size_t seed = arguments->first_seed; seed <= arguments->last_seed; seed++) {
            struct rng chooser = rng_make(seed, index);
            for (size_t i = 0; i < (size_t)FORM_COUNT * VARIANT_COUNT; i++) {
                enum variant variant = (enum variant)(i % VARIANT_COUNT);
                struct run run;
                if (rng_below(&chooser, one_in) == 0 &&
                    known_pose(&known, source, (enum form)(i / VARIANT_COUNT), variant, &run.posed,
                               &run.best))
                    run_case(&run, arguments, seed, scores, &tallies[variant]);
            }
        }
    }
    print_tallies(tallies);
    return true;
}
