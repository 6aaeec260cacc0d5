#include "check.h"

#include "common/base/memory.h"
#include "common/base/rng.h"
#include "worker/backends/builtin/functions.h"

#include <stdio.h>
#include <string.h>

static void cec_values_match_the_organisers(void **state) {
    const char *data = getenv("MMOPT_CEC_DATA");
    char line[2048];
    bool seen[21] = {false};
    (void)state;
    if (!data) {
        print_message("needs the folder of the CEC 2013 data in $MMOPT_CEC_DATA\n");
        skip();
    }
    snprintf(line, sizeof line, "%s/check-values.tsv", data);
    FILE *file = fopen(line, "r");
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    while (fgets(line, sizeof line, file)) {
        char *cursor = line;
        long number = strtol(cursor, &cursor, 10);
        double expected = strtod(cursor, &cursor), x[FUNCTION_MAX_DIM];
        char *name = memory_printf("cec%ld", number);
        struct function function;
        struct error error;
        assert_true(function_open(&function, name, data, &error));
        for (size_t i = 0; i < function.dim; i++)
            x[i] = strtod(cursor, &cursor);
        assert_near(function_evaluate(&function, x), expected, 1e-7);
        seen[number] = true;
        function_close(&function);
        free(name);
    }
    for (size_t number = 1; number <= 20; number++)
        assert_true(seen[number]);
    assert_int_equal(fclose(file), 0);
}

/* Compass search: slow, but it shares nothing with the code under test. */
static double climb(const struct function *function, double *x) {
    double value = function_evaluate(function, x);
    for (int halvings = 7; halvings < 30;) {
        double before = value;
        for (size_t move = 0; move < 2 * function->dim; move++) {
            size_t i = move / 2;
            double old = x[i], step = ldexp(function->upper[i] - function->lower[i], -halvings);
            x[i] =
                fmin(fmax(old + (move % 2 ? step : -step), function->lower[i]), function->upper[i]);
            double tried = function_evaluate(function, x);
            if (tried > value)
                value = tried;
            else
                x[i] = old;
        }
        halvings += value == before;
    }
    return value;
}

/* Returns how many distinct maxima there are, and checks the best ones against the table. */
static size_t count_maxima(const char *name, double *values) {
    struct function function;
    struct error error;
    struct rng rng = rng_make(1, 0);
    double found[16][FUNCTION_MAX_DIM];
    size_t count = 0, n_best = 0;
    assert_true(function_open(&function, name, NULL, &error));
    for (int start = 0; start < 150; start++) {
        double *x = found[count];
        for (size_t i = 0; i < function.dim; i++)
            x[i] = function.lower[i] + rng_uniform(&rng) * (function.upper[i] - function.lower[i]);
        values[count] = climb(&function, x);
        bool known = false;
        for (size_t k = 0; k < count; k++) {
            double distance = 0;
            for (size_t i = 0; i < function.dim; i++)
                distance = hypot(distance, x[i] - found[k][i]);
            known |= distance < function.radius;
        }
        assert_true(values[count] < function.best + 1e-9);
        n_best += !known && values[count] > function.best - 1e-9;
        count += !known;
        assert_true(count < LENGTH(found));
    }
    assert_int_equal(n_best, function.n_optima);
    return count;
}

static void report_functions_have_their_maxima(void **state) {
    static const double heights[] = {358.86, 349.02, 329.45, 323.88, 314.05, 294.47};
    double values[16];
    (void)state;
    assert_int_equal(count_maxima("camel", values), 6);
    assert_int_equal(count_maxima("himmelblau", values), 4);
    assert_int_equal(count_maxima("four-peaks", values), 4);
    assert_int_equal(count_maxima("nine-peaks", values), 9);
    assert_int_equal(count_maxima("report-8d", values), 6);
    for (size_t k = 0; k < LENGTH(heights); k++) {
        double nearest = INFINITY;
        for (size_t i = 0; i < LENGTH(heights); i++)
            nearest = fmin(nearest, fabs(values[i] - heights[k]));
        assert_near(nearest, 0, 0.006);
    }
}

static void errors_name_their_cause(void **state) {
    struct function function;
    struct error error;
    (void)state;
    assert_false(function_open(&function, "cec21", NULL, &error));
    assert_non_null(strstr(error.message, "cec21"));
    assert_false(function_open(&function, "cec11", NULL, &error));
    assert_non_null(strstr(error.message, "folder"));
    assert_false(function_open(&function, "cec20", "no-such-folder", &error));
    assert_non_null(strstr(error.message, "no-such-folder/CF4_M_D20_opt.dat"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cec_values_match_the_organisers),
        cmocka_unit_test(report_functions_have_their_maxima),
        cmocka_unit_test(errors_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
