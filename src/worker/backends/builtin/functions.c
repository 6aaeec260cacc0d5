#include "worker/backends/builtin/functions.h"

#include "common/base/memory.h"
#include "worker/backends/builtin/composition.h"

#include <math.h>
#include <string.h>

static double square(double x) {
    return x * x;
}

static double uneven_trap(size_t dim, const double *x) {
    static const double at[] = {0, 2.5, 5, 7.5, 12.5, 17.5, 22.5, 27.5, 30};
    static const double height[] = {200, 0, 160, 0, 140, 0, 160, 0, 200};
    size_t end = 1;
    (void)dim;
    while (end + 1 < LENGTH(at) && x[0] > at[end])
        end++;
    double share = (x[0] - at[end - 1]) / (at[end] - at[end - 1]);
    return height[end - 1] + share * (height[end] - height[end - 1]);
}

static double equal_maxima(size_t dim, const double *x) {
    double wave = sin(5 * M_PI * x[0]);
    (void)dim;
    return square(wave * wave * wave);
}

static double decreasing_maxima(size_t dim, const double *x) {
    double warped = pow(x[0], 0.75) - 0.05;
    return exp2(-2 * square((x[0] - 0.08) / 0.854)) * equal_maxima(dim, &warped);
}

static double himmelblau(size_t dim, const double *x) {
    (void)dim;
    return 200 - square(x[0] * x[0] + x[1] - 11) - square(x[0] + x[1] * x[1] - 7);
}

static double camel(size_t dim, const double *x) {
    double xx = x[0] * x[0], yy = x[1] * x[1];
    (void)dim;
    return -((4 - 2.1 * xx + xx * xx / 3) * xx + x[0] * x[1] + (4 * yy - 4) * yy);
}

static double shubert(size_t dim, const double *x) {
    double product = -1;
    for (size_t i = 0; i < dim; i++) {
        /* The angles (j + 1) x + j are x + 1 apart, so cos obeys Chebyshev's recurrence. */
        double twice = 2 * cos(x[i] + 1), before = cos(x[i]), term = cos(2 * x[i] + 1), sum = 0;
        for (int j = 1; j <= 5; j++) {
            double next = twice * term - before;
            sum += j * term;
            before = term;
            term = next;
        }
        product *= sum;
    }
    return product;
}

static double vincent(size_t dim, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += sin(10 * log(x[i]));
    return sum / (double)dim;
}

static double modified_rastrigin(size_t dim, const double *x) {
    (void)dim;
    return -20 - 9 * cos(6 * M_PI * x[0]) - 9 * cos(8 * M_PI * x[1]);
}

/* A Gaussian hill over two of the coordinates. */
struct hill {
    double height;
    int first, second;
    double first_centre, first_width, second_centre, second_width;
};

static double hills_sum(const struct hill *hills, size_t count, const double *x) {
    double sum = 0;
    for (const struct hill *hill = hills; hill < hills + count; hill++) {
        double along = (x[hill->first] - hill->first_centre) / hill->first_width;
        double across = (x[hill->second] - hill->second_centre) / hill->second_width;
        sum += hill->height * exp(-along * along - across * across);
    }
    return sum;
}

/* The report plots a function with four peaks and one with nine, but gives neither formula.
 * These two are our own. */
static double four_peaks(size_t dim, const double *x) {
    static const struct hill hills[] = {{100, 0, 1, 20, 9, 20, 9},
                                        {100, 0, 1, 20, 9, 50, 9},
                                        {100, 0, 1, 50, 9, 20, 9},
                                        {100, 0, 1, 50, 9, 50, 9}};
    (void)dim;
    return hills_sum(hills, LENGTH(hills), x);
}

static double nine_peaks(size_t dim, const double *x) {
    static const struct hill hills[] = {
        {100, 0, 1, 12, 6, 14, 7}, {70, 0, 1, 34, 7, 10, 5}, {90, 0, 1, 58, 5, 13, 6},
        {60, 0, 1, 10, 5, 36, 6},  {95, 0, 1, 36, 6, 33, 6}, {50, 0, 1, 59, 6, 37, 7},
        {88, 0, 1, 14, 7, 58, 5},  {40, 0, 1, 35, 5, 57, 6}, {80, 0, 1, 57, 6, 59, 5}};
    (void)dim;
    return hills_sum(hills, LENGTH(hills), x);
}

/* The report's figure 4.18. It prints each minus sign on the first square only, which has no
 * maximum; here it is on both. */
static double report_8d(size_t dim, const double *x) {
    static const struct hill hills[] = {{100, 0, 1, 20, 10, 50, 10}, {80, 1, 2, 30, 14, 40, 15},
                                        {40, 2, 3, 40, 12, 30, 11},  {75, 3, 4, 50, 20, 20, 10},
                                        {30, 4, 5, 50, 16, 20, 12},  {80, 5, 6, 40, 15, 30, 15},
                                        {90, 6, 7, 30, 12, 40, 13},  {100, 7, 0, 20, 14, 50, 12}};
    (void)dim;
    return hills_sum(hills, LENGTH(hills), x);
}

struct entry {
    const char *name;
    size_t dim;
    double lower[2], upper[2]; /* of the first coordinate, and of all the others */
    double best;
    size_t n_optima;
    double radius;
    size_t budget;
    double (*formula)(size_t dim, const double *x);
    size_t composition; /* CF1 to CF4, where there is no formula */
};

static const struct entry entries[] = {
    {"camel", 2, {-1.9, -1.1}, {1.9, 1.1}, 1.031628453489877, 2, 0.5, 6000, camel, 0},
    {"himmelblau", 2, {-6, -6}, {6, 6}, 200, 4, 0.01, 6000, himmelblau, 0},
    {"four-peaks", 2, {0, 0}, {70, 70}, 100.0029895866, 4, 1, 6000, four_peaks, 0},
    {"nine-peaks", 2, {0, 0}, {70, 70}, 100.0019684056, 1, 1, 6000, nine_peaks, 0},
    {"report-8d", 8, {0, 0}, {70, 70}, 358.8608830072, 1, 1, 20000, report_8d, 0},
    {"cec1", 1, {0}, {30}, 200, 2, 0.01, 50000, uneven_trap, 0},
    {"cec2", 1, {0}, {1}, 1, 5, 0.01, 50000, equal_maxima, 0},
    {"cec3", 1, {0}, {1}, 1, 1, 0.01, 50000, decreasing_maxima, 0},
    {"cec4", 2, {-6, -6}, {6, 6}, 200, 4, 0.01, 50000, himmelblau, 0},
    {"cec5", 2, {-1.9, -1.1}, {1.9, 1.1}, 1.031628453489877, 2, 0.5, 50000, camel, 0},
    {"cec6", 2, {-10, -10}, {10, 10}, 186.7309088310239, 18, 0.5, 200000, shubert, 0},
    {"cec7", 2, {0.25, 0.25}, {10, 10}, 1, 36, 0.2, 200000, vincent, 0},
    {"cec8", 3, {-10, -10}, {10, 10}, 2709.093505572820, 81, 0.5, 400000, shubert, 0},
    {"cec9", 3, {0.25, 0.25}, {10, 10}, 1, 216, 0.2, 400000, vincent, 0},
    {"cec10", 2, {0, 0}, {1, 1}, -2, 12, 0.01, 200000, modified_rastrigin, 0},
    {"cec11", 2, {-5, -5}, {5, 5}, 0, 6, 0.01, 200000, NULL, 1},
    {"cec12", 2, {-5, -5}, {5, 5}, 0, 8, 0.01, 200000, NULL, 2},
    {"cec13", 2, {-5, -5}, {5, 5}, 0, 6, 0.01, 200000, NULL, 3},
    {"cec14", 3, {-5, -5}, {5, 5}, 0, 6, 0.01, 400000, NULL, 3},
    {"cec15", 3, {-5, -5}, {5, 5}, 0, 8, 0.01, 400000, NULL, 4},
    {"cec16", 5, {-5, -5}, {5, 5}, 0, 6, 0.01, 400000, NULL, 3},
    {"cec17", 5, {-5, -5}, {5, 5}, 0, 8, 0.01, 400000, NULL, 4},
    {"cec18", 10, {-5, -5}, {5, 5}, 0, 6, 0.01, 400000, NULL, 3},
    {"cec19", 10, {-5, -5}, {5, 5}, 0, 8, 0.01, 400000, NULL, 4},
    {"cec20", 20, {-5, -5}, {5, 5}, 0, 8, 0.01, 400000, NULL, 4},
};

const char *function_name(size_t index) {
    return index < LENGTH(entries) ? entries[index].name : NULL;
}

bool function_open(struct function *function, const char *name, const char *data_folder,
                   struct error *error) {
    const struct entry *entry = entries;
    while (strcmp(entry->name, name) != 0)
        if (++entry == entries + LENGTH(entries))
            return error_set(error, ERROR_USAGE, "there is no built-in function \"%s\"", name);
    *function = (struct function){.name = entry->name,
                                  .dim = entry->dim,
                                  .best = entry->best,
                                  .n_optima = entry->n_optima,
                                  .radius = entry->radius,
                                  .budget = entry->budget,
                                  .formula = entry->formula};
    for (size_t i = 0; i < entry->dim; i++) {
        function->lower[i] = entry->lower[i > 0];
        function->upper[i] = entry->upper[i > 0];
    }
    if (entry->formula)
        return true;
    if (!data_folder)
        return error_set(error, ERROR_USAGE, "%s needs the folder of CEC 2013 data files", name);
    function->composition = composition_load(entry->composition, entry->dim, data_folder, error);
    return function->composition != NULL;
}

void function_close(struct function *function) {
    free(function->composition);
    function->composition = NULL;
}

double function_evaluate(const struct function *function, const double *x) {
    return function->formula ? function->formula(function->dim, x)
                             : composition_evaluate(function->composition, x);
}
