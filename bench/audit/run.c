#include "run.h"

#include "driver/driver.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <string.h>

#define NOISE_STREAM (UINT64_C(1) << 41)

enum { EVALUATIONS_A_PARAMETER = 1000 };

static void dump_list(FILE *dump, const struct driver *driver, const struct outcome *outcome) {
    for (size_t rank = 0; rank < outcome->n_listed; rank++) {
        const struct optimum *optimum = &outcome->listed[rank];
        fprintf(dump, "listed\t%zu\t%s%s\t%d\t%.12g\t%.3g", optimum->row,
                optimum->converged ? "converged" : "open", optimum->flat ? ",flat" : "",
                optimum->cluster, -optimum->reward, optimum->standard_error);
        driver_dump_place(driver, dump, optimum->row);
    }
}

static void print_faults(const char *label, const struct verdict *verdict, unsigned shown) {
    bool any = false;
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (!verdict->counts[fault] || !(shown >> fault & 1))
            continue;
        printf("%s | %zu %s: %s", any ? "" : label, verdict->counts[fault], fault_names[fault],
               verdict->examples[fault]);
        any = true;
    }
    if (any)
        printf("\n");
    fflush(stdout);
}

static struct search_problem describe(const struct posed *posed) {
    const struct published *source = posed->source;
    return (struct search_problem){
        .dim = posed->dim,
        .axes = posed->axes,
        .n_residuals = posed->form == FORM_FIT ? source->n_residuals : 0,
        .n_constraints = posed->form == FORM_OBJECTIVE ? source->n_constraints : 0,
        .n_screens = posed->form == FORM_SCREENS ? source->n_constraints : 0,
        .screen = posed_screen,
        .screen_context = (void *)posed};
}

/* Returns the objective of each row. */
static double *run_search(struct driver *driver, const struct posed *posed, uint64_t seed,
                          FILE *dump) {
    struct rng rng = rng_make(seed, NOISE_STREAM);
    double *objectives = NEW(double, driver->budget), outputs[MOST_OUTPUTS];
    for (const double *x; (x = driver_next(driver));) {
        double objective = objectives[driver->told] = posed_simulate(posed, x, &rng, outputs);
        driver_dump(driver, dump, objective, outputs);
        driver_tell(driver, -objective, outputs, outputs);
    }
    return objectives;
}

struct tally audit_run(const struct posed *posed, double best, const struct arguments *arguments,
                       uint64_t seed, size_t in_flight, unsigned shown) {
    struct search_problem problem = describe(posed);
    problem.seed = seed;
    problem.budget = arguments_budget(arguments, EVALUATIONS_A_PARAMETER * posed->dim);
    problem.in_flight = in_flight;
    problem.options = arguments->search;
    char *label =
        memory_printf("%s%s --variant %s --seeds %" PRIu64 " --in-flight %zu", posed->source->name,
                      form_suffixes[posed->form], variant_names[posed->variant], seed, in_flight);
    if (arguments->dump)
        fprintf(arguments->dump, "run\t%s\n", label);

    struct driver driver;
    struct optimum *listed;
    driver_open(&driver, &problem);
    double *objectives = run_search(&driver, posed, seed, arguments->dump);
    size_t n_listed = search_optima(driver.search, &listed);
    struct tally tally = {1, driver.told, n_listed,
                          .search_seconds = driver_search_seconds(&driver)};

    struct outcome outcome = {driver.told, n_listed, driver.points, objectives, listed};
    if (arguments->dump)
        dump_list(arguments->dump, &driver, &outcome);
    struct verdict verdict = judge(posed, best, &outcome);
    print_faults(label, &verdict, shown);
    tally.converged = verdict.converged;
    memcpy(tally.faults, verdict.counts, sizeof tally.faults);

    driver_close(&driver);
    free(objectives);
    free(listed);
    free(label);
    return tally;
}
