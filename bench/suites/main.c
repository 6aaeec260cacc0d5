#include "task.h"

#include "driver/arguments.h"
#include "driver/driver.h"

#include <inttypes.h>
#include <string.h>

static const char usage[] =
    "Usage: suites [OPTION]... [PROBLEM]...\n"
    "Runs the search under default settings until each problem is solved, and prints one\n"
    "tab-separated row for each run. compare.py sets the rows beside the peers'.\n"
    "A PROBLEM is a name, a pattern such as 'mw15-*', or a group.\n"
    "A dump has each sample (row, stage, cluster, objective, violation, point in the unit cube).\n"
    "\n"
    "  --nist DIR       NIST's data files; without it, the problems that need them are left out\n"
    "  --part PART      tuning or reporting\n";

struct settings {
    const char *nist_folder, *part;
};

static const char *part_of(const struct task *task) {
    return task->for_tuning ? "tuning" : "reporting";
}

static bool read_option(const char *key, char *text, void *context) {
    struct settings *settings = context;
    if (strcmp(key, "nist") == 0)
        settings->nist_folder = text;
    else if (strcmp(key, "part") == 0 && (!strcmp(text, "tuning") || !strcmp(text, "reporting")))
        settings->part = text;
    else
        return false;
    return true;
}

static void solve(struct task *task, const struct arguments *arguments, uint64_t seed) {
    struct driver driver;
    double outputs[MOST_OUTPUTS];
    driver_open(&driver,
                &(struct search_problem){.dim = task->dim,
                                         .axes = task->axes,
                                         .n_residuals = task->n_residuals,
                                         .n_constraints = task->n_constraints,
                                         .seed = seed,
                                         .budget = arguments_budget(arguments, task->budget),
                                         .in_flight = arguments->in_flight,
                                         .options = arguments->search});
    if (!task->source.formula)
        search_suggest(driver.search, task->gearshift.start);
    if (arguments->dump)
        fprintf(arguments->dump, "run\t%s\t%" PRIu64 "\t%.12g\n", task->name, seed, task->target);
    for (const double *x; !task->solved && (x = driver_next(&driver));) {
        double objective = task_evaluate(task, x, outputs);
        driver_dump(&driver, arguments->dump, objective, outputs);
        driver_tell(&driver, -objective, outputs, outputs);
    }
    printf("%s\t%s\t%s\t%" PRIu64 "\t%zu\t%zu\t%d\t%zu\t%zu\t%.1f\n", task->name, task->group,
           part_of(task), seed, arguments->in_flight, task->budget, task->solved, driver.told,
           driver.told ? driver.rounds[driver.told - 1] : 0,
           1e6 * driver_search_seconds(&driver) / (double)driver.told);
    fflush(stdout);
    driver_close(&driver);
}

static bool is_chosen(const struct task *task, const struct arguments *arguments,
                      const struct settings *settings) {
    return (arguments_choose(arguments, task->name) || arguments_choose(arguments, task->group)) &&
           (!settings->part || strcmp(settings->part, part_of(task)) == 0) &&
           (settings->nist_folder || !task_needs_files(task));
}

static bool run(const struct arguments *arguments, void *context, struct error *error) {
    const struct settings *settings = context;
    struct task described;
    bool matched = false;
    if (!arguments->list)
        puts("problem\tgroup\tpart\tseed\tin_flight\tbudget\tsolved\tevaluations\trounds\tsearch_"
             "us");
    for (size_t index = 0; task_describe(&described, index); index++) {
        if (!is_chosen(&described, arguments, settings))
            continue;
        matched = true;
        if (arguments->list)
            printf("%s\t%s\t%s\n", described.name, described.group, part_of(&described));
        for (size_t seed = arguments->first_seed; !arguments->list && seed <= arguments->last_seed;
             seed++) {
            struct task *task = task_open(described.name, seed, settings->nist_folder, error);
            if (!task)
                return false;
            solve(task, arguments, seed);
            task_close(task);
        }
    }
    return matched || error_set(error, ERROR_USAGE, "no problem matches; try --list or --nist");
}

int main(int argc, char **argv) {
    static const struct program program = {"suites", usage, NULL, read_option, run};
    struct arguments arguments = arguments_default();
    (void)argc;
    return program_main(&program, &arguments, &(struct settings){0}, argv);
}
