#include "run.h"

#include "driver/driver.h"
#include "problems/trial.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const state_names[CLUSTER_STATE_COUNT] = {"active", "paused", "converged",
                                                             "merged"};

struct run {
    const struct run_settings *settings;
    struct trial *trial;
    struct driver driver;
    size_t by_stage[STAGE_COUNT];
};

static void dump_point(const struct run *run, size_t row) {
    for (size_t i = 0; i < run->trial->dim; i++)
        fprintf(run->settings->common.dump, "\t%.9g", driver_point(&run->driver, row)[i]);
    fputc('\n', run->settings->common.dump);
}

static void tell_oldest(struct run *run) {
    size_t row = run->trial->evaluations, hits_before = run->trial->n_hits;
    const struct proposal *proposal = &run->driver.proposals[row];
    double residuals[PROBLEM_MAX_RESIDUALS];
    double reward = trial_evaluate(run->trial, driver_point(&run->driver, row), residuals);
    if (run->settings->common.dump) {
        fprintf(run->settings->common.dump, "%s\t%zu\t%s\t%d\t%.12g",
                run->trial->n_hits > hits_before ? "hit" : "sample", row,
                driver_stage_names[proposal->stage], proposal->cluster, reward);
        dump_point(run, row);
    }
    run->by_stage[proposal->stage]++;
    driver_tell(&run->driver, reward, residuals, NULL);
}

/* Returns whether the search ran to its end. */
static bool drive(struct run *run) {
    const struct trial *trial = run->trial;
    while (!run->settings->stop || trial->n_hits < trial->n_optima) {
        if (!driver_next(&run->driver))
            return true;
        tell_oldest(run);
    }
    return false;
}

static void dump_ending(const struct run *run, size_t n_listed, const struct optimum *listed) {
    const struct cluster_event *events;
    size_t n_events = search_cluster_events(run->driver.search, &events);
    for (const struct cluster_event *event = events; event < events + n_events; event++)
        fprintf(run->settings->common.dump, "event\t%" PRIu64 "\t%s\t%d\t%.12g\t%.3g\n",
                event->rows, state_names[event->state], event->cluster, event->reward,
                event->spread);
    for (const struct optimum *optimum = listed; optimum < listed + n_listed; optimum++) {
        fprintf(run->settings->common.dump, "listed\t%zu\t%s%s\t%d\t%.12g", optimum->row,
                optimum->converged ? "converged" : "open", optimum->flat ? ",flat" : "",
                optimum->cluster, optimum->reward);
        dump_point(run, optimum->row);
    }
}

/* The list of a search that was cut short says nothing about its precision. */
static void print_list_scores(const struct run *run, bool ended) {
    size_t dim = run->trial->dim;
    struct optimum *listed;
    size_t count = search_optima(run->driver.search, &listed);
    double *points = NEW(double, count *dim);
    for (size_t k = 0; k < count; k++)
        memcpy(points + k * dim, driver_point(&run->driver, listed[k].row), dim * sizeof(double));
    size_t right = trial_count_hits(run->trial, count, points);
    printf("\t%zu\t%zu\t%.4g", count, right, ended && count ? (double)right / (double)count : NAN);
    if (run->settings->common.dump)
        dump_ending(run, count, listed);
    free(points);
    free(listed);
}

void run_print_header(void) {
    printf("problem\tgroup\tsolver\tseed\toptima\tbudget\tevaluations\tin_flight\tpeak_ratio"
           "\tlisted\tlisted_hits\tprecision");
    for (size_t stage = STAGE_EXPLORE; stage < STAGE_COUNT; stage++)
        printf("\t%s", driver_stage_names[stage]);
    printf("\tsearch_us\thits\n");
}

static void print_row(const struct run *run, uint64_t seed, bool ended, double search_seconds) {
    const struct trial *trial = run->trial;
    const struct search_options *options = &run->settings->common.search;
    printf("%s\t%s\t%s", trial->problem.name, trial->problem.group,
           search_method_names[options->method]);
    if (options->ablation)
        printf(" without %u", options->ablation);
    printf("\t%" PRIu64 "\t%zu\t%zu\t%zu\t%zu\t%.4g", seed, trial->n_optima, trial->budget,
           trial->evaluations, run->settings->common.in_flight,
           (double)trial->n_hits / (double)trial->n_optima);
    print_list_scores(run, ended);
    for (size_t stage = STAGE_EXPLORE; stage < STAGE_COUNT; stage++)
        printf("\t%zu", run->by_stage[stage]);
    printf("\t%.1f\t", 1e6 * search_seconds / (double)trial->evaluations);
    for (size_t k = 0; k < trial->n_hits; k++)
        printf("%s%zu", k ? "," : "", trial->hit_at[k]);
    printf("\n");
    fflush(stdout);
}

bool run_problem(const struct run_settings *settings, const char *name, uint64_t seed,
                 struct error *error) {
    struct trial *trial = trial_open(name, seed, settings->cec_data, error);
    if (!trial)
        return false;
    size_t budget =
        settings->budget ? settings->budget : arguments_budget(&settings->common, trial->budget);
    struct run run = {.settings = settings, .trial = trial};
    if (settings->common.dump)
        fprintf(settings->common.dump, "run\t%s\t%" PRIu64 "\n", name, seed);

    driver_open(&run.driver, &(struct search_problem){.dim = trial->dim,
                                                      .axes = trial->problem.axes,
                                                      .n_residuals = trial->n_residuals,
                                                      .seed = seed,
                                                      .budget = budget,
                                                      .in_flight = settings->common.in_flight,
                                                      .options = settings->common.search});
    bool ended = drive(&run);
    print_row(&run, seed, ended, driver_search_seconds(&run.driver));
    driver_close(&run.driver);
    trial_close(trial);
    return true;
}
