/* Runs the search on COCO's bbob suite, whose code is loaded from outside the project. */
#include "driver/arguments.h"
#include "driver/driver.h"

#include "common/base/memory.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

enum { N_FUNCTIONS = 24, N_TARGETS = 51, N_MARKS = 4, MOST_DIM = 40, MOST_INSTANCE = 999 };

/* Evaluations a parameter at which the targets are counted. The last is the budget. */
static const size_t marks[N_MARKS] = {20, 100, 500, 1000};

/* The best entry's share at each mark, as read from COCO's published plots. */
static const struct dimension {
    size_t dim;
    double best_entry[N_MARKS];
} dimensions[] = {
    {5, {0.24, 0.50, NAN, 0.73}}, {10, {0.20, 0.40, NAN, 0.71}}, {20, {0.19, 0.36, NAN, 0.69}}};

static const char usage[] =
    "Usage: bbob --coco LIBRARY [OPTION]... [FUNCTION]...\n"
    "Prints the share of bbob's 51 targets that the search reaches under default settings.\n"
    "A FUNCTION is f1 to f24, or a pattern such as 'f1[013]'. A seed is also the instance.\n"
    "A dump has each sample (row, stage, cluster, error, 0, point in the unit cube).\n"
    "\n"
    "  --coco LIBRARY   COCO's C code (github.com/numbbo/coco-experiment) as a shared library\n"
    "  --dim N          only 5, 10 or 20 parameters\n";

/* The parts of coco.h that are used, with its suites and problems as void pointers. */
struct coco {
    const char *path;
    size_t only_dim;
    void *(*suite)(const char *name, const char *instances, const char *options);
    void *(*problem)(void *suite, size_t function, size_t dim, size_t instance);
    void (*evaluate)(void *problem, const double *x, double *y);
    double (*best_value)(const void *problem);
    void (*free_problem)(void *problem), (*free_suite)(void *suite);
};

struct score {
    double runs, shares[N_MARKS], evaluations, seconds; /* sums over the runs */
};

static bool read_option(const char *key, char *text, void *context) {
    struct coco *coco = context;
    if (strcmp(key, "coco") != 0)
        return strcmp(key, "dim") == 0 && read_count(text, 1, MOST_DIM, &coco->only_dim);
    coco->path = text;
    return true;
}

static bool load(struct coco *coco, struct error *error) {
    if (!coco->path)
        return error_set(error, ERROR_USAGE, "give --coco; try --help");
    void *library = dlopen(coco->path, RTLD_NOW);
    return (library && (coco->suite = dlsym(library, "coco_suite")) &&
            (coco->problem =
                 dlsym(library, "coco_suite_get_problem_by_function_dimension_instance")) &&
            (coco->evaluate = dlsym(library, "coco_evaluate_function")) &&
            (coco->best_value = dlsym(library, "coco_problem_get_best_value")) &&
            (coco->free_problem = dlsym(library, "coco_problem_free")) &&
            (coco->free_suite = dlsym(library, "coco_suite_free"))) ||
           error_set(error, ERROR_USAGE, "cannot load COCO: %s", dlerror());
}

/* The targets are errors from 1e2 down to 1e-8, five to a decade. */
static size_t targets_reached(size_t before, double error) {
    while (before < N_TARGETS && error <= pow(10, 2 - (double)before / 5))
        before++;
    return before;
}

static struct score run_instance(const struct coco *coco, void *problem, size_t dim, size_t seed,
                                 const struct arguments *arguments) {
    struct axis axes[MOST_DIM];
    struct driver driver;
    struct score score = {.runs = 1};
    size_t budget = marks[N_MARKS - 1] * dim, reached = 0;
    for (size_t i = 0; i < dim; i++)
        axes[i] = (struct axis){.min = -5, .max = 5};
    driver_open(&driver, &(struct search_problem){.dim = dim,
                                                  .axes = axes,
                                                  .seed = seed,
                                                  .budget = budget,
                                                  .in_flight = arguments->in_flight,
                                                  .options = arguments->search});
    /* A share cuts the run short, so that the earlier marks stay those of the full run. */
    size_t end = arguments_budget(arguments, budget);
    for (const double *x; reached < N_TARGETS && driver.told < end && (x = driver_next(&driver));) {
        double value;
        coco->evaluate(problem, x, &value);
        driver_dump(&driver, arguments->dump, value - coco->best_value(problem), NULL);
        driver_tell(&driver, -value, NULL, NULL);
        reached = targets_reached(reached, value - coco->best_value(problem));
        for (size_t k = 0; k < N_MARKS; k++)
            if (driver.told <= marks[k] * dim)
                score.shares[k] = marks[k] * dim <= end ? (double)reached / N_TARGETS : NAN;
    }
    score.evaluations = (double)driver.told;
    score.seconds = driver_search_seconds(&driver);
    driver_close(&driver);
    return score;
}

static void add_score(struct score *sum, const struct score *score) {
    sum->runs += score->runs;
    sum->evaluations += score->evaluations;
    sum->seconds += score->seconds;
    for (size_t k = 0; k < N_MARKS; k++)
        sum->shares[k] += score->shares[k];
}

static void print_shares(size_t dim, const char *name, const double *shares, double runs) {
    printf("%3zu %-10s", dim, name);
    for (size_t k = 0; k < N_MARKS; k++)
        if (isnan(shares[k]))
            printf("      -");
        else
            printf(" %6.3f", shares[k] / runs);
}

static void print_score(size_t dim, const char *name, const struct score *score) {
    print_shares(dim, name, score->shares, score->runs);
    printf(" %6.0f\n", 1e6 * score->seconds / score->evaluations);
    fflush(stdout);
}

/* Returns how many functions were run. */
static size_t run_dimension(const struct coco *coco, void *suite, const struct dimension *dimension,
                            const struct arguments *arguments) {
    struct score all = {0};
    size_t dim = dimension->dim, count = 0;
    for (size_t function = 1; function <= N_FUNCTIONS; function++) {
        struct score sum = {0};
        char name[8];
        snprintf(name, sizeof name, "f%zu", function);
        if (!arguments_choose(arguments, name))
            continue;
        for (size_t seed = arguments->first_seed; seed <= arguments->last_seed; seed++) {
            void *problem = coco->problem(suite, function, dim, seed);
            struct score score = run_instance(coco, problem, dim, seed, arguments);
            coco->free_problem(problem);
            add_score(&sum, &score);
        }
        print_score(dim, name, &sum);
        add_score(&all, &sum);
        count++;
    }
    if (count > 1)
        print_score(dim, "mean", &all);
    if (count == N_FUNCTIONS) {
        print_shares(dim, "best entry", dimension->best_entry, 1);
        printf("\n");
    }
    return count;
}

static bool run(const struct arguments *arguments, void *context, struct error *error) {
    struct coco *coco = context;
    for (int function = 1; arguments->list && function <= N_FUNCTIONS; function++)
        printf("f%d\n", function);
    if (arguments->list)
        return true;
    if (arguments->first_seed < 1 || arguments->last_seed > MOST_INSTANCE)
        return error_set(error, ERROR_USAGE, "instances run from 1 to %d", MOST_INSTANCE);
    if (!load(coco, error))
        return false;
    char *instances =
        memory_printf("instances: %zu-%zu", arguments->first_seed, arguments->last_seed);
    void *suite = coco->suite("bbob", instances, "");
    size_t count = 0;
    printf("dim function  ");
    for (size_t k = 0; k < N_MARKS; k++)
        printf(" %6zu", marks[k]);
    printf("     us\n");
    for (size_t k = 0; k < LENGTH(dimensions); k++)
        if (!coco->only_dim || coco->only_dim == dimensions[k].dim)
            count += run_dimension(coco, suite, &dimensions[k], arguments);
    coco->free_suite(suite);
    free(instances);
    return count || error_set(error, ERROR_USAGE, "no function or dimension matches; try --help");
}

int main(int argc, char **argv) {
    static const struct program program = {"bbob", usage, NULL, read_option, run};
    struct arguments arguments = arguments_default();
    (void)argc;
    return program_main(&program, &arguments, &(struct coco){0}, argv);
}
