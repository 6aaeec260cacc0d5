/* The competition scores the last population, which a search does not show. So this drives the
 * exploration stage itself. */
#include "competition.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/core.h"
#include "master/search/starts/explore/explorer.h"
#include "worker/backends/builtin/functions.h"

#include <stdio.h>

enum { PROBLEMS = 20, ACCURACIES = 5, POPULATION = 100 };

static void to_box(const struct function *function, const double *unit, double *point) {
    for (size_t i = 0; i < function->dim; i++)
        point[i] = function->lower[i] + unit[i] * (function->upper[i] - function->lower[i]);
}

/* Returns the last population, best first, in the function's own box. */
static struct pool evolve(const struct function *function, uint64_t seed) {
    struct axis axes[FUNCTION_MAX_DIM];
    for (size_t i = 0; i < function->dim; i++)
        axes[i] = (struct axis){.max = 1};
    struct search_core core;
    core_init(&core, &(struct search_problem){function->dim, axes, .seed = seed,
                                              .options = search_options_default()});
    struct explorer_run exploration;
    explorer_begin(&exploration, &core, &de_nrand_explorer, POPULATION, NULL);
    double unit[FUNCTION_MAX_DIM], point[FUNCTION_MAX_DIM];
    while (core.history.count < function->budget) {
        struct candidate candidate = {.point = unit};
        de_nrand_explorer.ask(&exploration, &candidate);
        to_box(function, unit, point);
        struct search_result result = {NO_TICKET, candidate.stage, unit,
                                       .reward = function_evaluate(function, point)};
        size_t row = core_record(&core, &result, point);
        de_nrand_explorer.tell(&exploration, &(struct outcome){candidate.tag, row, true});
    }
    struct pool population = explorer_samples(&exploration);
    explorer_end(&exploration);
    core_free(&core);
    for (size_t i = 0; i < population.count; i++)
        to_box(function, pool_point(&population, i), pool_point(&population, i));
    return population;
}

/* Keeps each individual that lies farther than the radius from every better one kept. */
static void keep_seeds(struct pool *population, double radius) {
    size_t count = population->count;
    population->count = 1;
    for (size_t i = 1; i < count; i++) {
        double distance;
        pool_nearest(population, pool_point(population, i), NO_ROW, &distance);
        if (distance > radius && i > population->count++)
            pool_set(population, population->count - 1, pool_point(population, i),
                     population->individuals[i]);
    }
}

static void score(const struct function *function, size_t seeds, double *ratios) {
    for (size_t seed = 1; seed <= seeds; seed++) {
        struct pool population = evolve(function, seed);
        keep_seeds(&population, function->radius);
        for (int level = 0; level < ACCURACIES; level++) {
            size_t found = 0;
            while (found < population.count && found < function->n_optima &&
                   population.individuals[found].reward >= function->best - pow(10, -1 - level))
                found++;
            ratios[level] += (double)found / (double)(function->n_optima * seeds);
        }
        pool_free(&population);
    }
}

static void print_ratios(const char *label, const double *ratios) {
    double mean = 0;
    printf("| %s |", label);
    for (int level = 0; level < ACCURACIES; level++) {
        printf(" %.3f |", ratios[level]);
        mean += ratios[level] / ACCURACIES;
    }
    printf(" %.3f |\n", mean);
    fflush(stdout);
}

bool competition_print(const char *cec_data, size_t seeds, struct error *error) {
    double means[ACCURACIES] = {0};
    puts("| Problem | 1e-1 | 1e-2 | 1e-3 | 1e-4 | 1e-5 | Mean |\n|---|---|---|---|---|---|---|");
    for (int problem = 1; problem <= PROBLEMS; problem++) {
        char name[16];
        snprintf(name, sizeof name, "cec%d", problem);
        struct function function;
        if (!function_open(&function, name, cec_data, error))
            return false;
        double ratios[ACCURACIES] = {0};
        score(&function, seeds, ratios);
        function_close(&function);
        print_ratios(name, ratios);
        vector_add(ACCURACIES, means, 1.0 / PROBLEMS, ratios);
    }
    print_ratios("all 20", means);
    return true;
}
