#include "check.h"

#include <mmopt/search.h>

#include <cblas.h>
#include <string.h>

#define assert_ok(call) assert_int_equal(call, MMOPT_OK)
#define assert_refused(search, call, words)                                                        \
    do {                                                                                           \
        assert_int_equal(call, MMOPT_ERROR);                                                       \
        assert_non_null(strstr(mmopt_search_error(search), words));                                \
    } while (0)

static struct mmopt_search *make_line(double step, double budget) {
    struct mmopt_search *search = mmopt_search_create();
    assert_ok(mmopt_search_add_parameter(search, -2, 2, step, MMOPT_LINEAR));
    assert_ok(mmopt_search_set_number(search, "max_evaluations", budget));
    return search;
}

static void bad_descriptions_are_refused(void **state) {
    (void)state;
    struct mmopt_search *search = mmopt_search_create();
    uint64_t ticket;
    double point[1];
    assert_refused(search, mmopt_search_ask(search, &ticket, point), "no parameter");
    assert_refused(search, mmopt_search_add_parameter(search, 1, 1, 0, 0), "below max");
    assert_refused(search, mmopt_search_add_parameter(search, 0, NAN, 0, 0), "finite");
    assert_refused(search, mmopt_search_add_parameter(search, -1e308, 1e308, 0, 0), "finite");
    assert_refused(search, mmopt_search_add_parameter(search, 0, 1, 0, MMOPT_LOG), "above 0");
    assert_refused(search, mmopt_search_add_parameter(search, 0, 1, 2, 0), "step");
    assert_refused(search, mmopt_search_add_parameter(search, 0, 1, NAN, 0), "step");
    assert_refused(search, mmopt_search_add_parameter(search, 0, 1, 0, 7), "scale");
    assert_ok(mmopt_search_add_parameter(search, 0, 1, 0, MMOPT_LINEAR));
    assert_int_equal(mmopt_search_usual_budget(search), 1000);
    assert_refused(search, mmopt_search_set_number(search, "max_evaluations", 1.5), "whole");
    assert_refused(search, mmopt_search_set_number(search, "within", NAN), "within");
    assert_refused(search, mmopt_search_set_number(search, "maximize", 2), "from 0 to 1");
    assert_refused(search, mmopt_search_set_number(search, "withn", 1), "withn");
    assert_refused(search, mmopt_search_set_number(search, NULL, 1), "no setting");
    assert_refused(search, mmopt_search_set_number(search, "method", 1), "set_choice");
    assert_refused(search, mmopt_search_set_choice(search, "method", "best"), "auto, hier");
    assert_ok(mmopt_search_set_number(search, "max_evaluations", 5));
    assert_ok(mmopt_search_set_number(search, "maximize", 1));
    assert_ok(mmopt_search_set_number(search, "residuals", 2));
    assert_refused(search, mmopt_search_ask(search, &ticket, point), "maximize must be 0");
    assert_ok(mmopt_search_set_number(search, "maximize", 0));
    assert_ok(mmopt_search_ask(search, &ticket, point));
    assert_refused(search, mmopt_search_set_number(search, "seed", 2), "fixed");
    mmopt_search_destroy(search);
    assert_refused(NULL, mmopt_search_ask(NULL, &ticket, point), "NULL");
    assert_refused(NULL, mmopt_search_suggest(NULL, point), "NULL");
    assert_int_equal(mmopt_search_optimum_count(NULL), 0);
}

static void bad_points_and_results_are_refused(void **state) {
    (void)state;
    struct mmopt_search *search = make_line(0.1, 2);
    uint64_t first, second;
    double point[1], values[2] = {1, 2};
    assert_refused(search, mmopt_search_suggest(search, (double[]){2.5}), "cannot be 2.5");
    assert_refused(search, mmopt_search_suggest(search, (double[]){0.15}), "step 0.1");
    assert_refused(search, mmopt_search_import(search, (double[]){NAN}, 1, values), "cannot be");
    assert_ok(mmopt_search_suggest(search, (double[]){0.1 + 0.2}));
    assert_ok(mmopt_search_ask(search, &first, point));
    assert_near(point[0], 0.3, 0);
    assert_ok(mmopt_search_ask(search, &second, point));
    assert_int_equal(mmopt_search_ask(search, &(uint64_t){0}, point), MMOPT_WAIT);
    assert_refused(search, mmopt_search_tell(search, second, 2, values), "not 2");
    assert_refused(search, mmopt_search_tell(search, second, 1, NULL), "NULL");
    assert_refused(search, mmopt_search_tell(search, 99, 1, values), "ticket 99");
    assert_ok(mmopt_search_tell(search, second, 0, NULL));
    assert_refused(search, mmopt_search_tell(search, second, 1, values), "told already");
    assert_int_equal(mmopt_search_optimum_count(search), 0);
    assert_ok(mmopt_search_tell(search, first, 1, values));
    assert_int_equal(mmopt_search_ask(search, &second, point), MMOPT_DONE);
    assert_ok(mmopt_search_optimum(search, 0, NULL, point));
    assert_near(point[0], 0.3, 0);
    assert_refused(search, mmopt_search_optimum(search, 1, NULL, point), "no rank 1");
    mmopt_search_destroy(search);
}

/* The maxima are at -1 and 1, and a constraint rules out the first. */
static void sign_and_constraints_decide_the_optima(void **state) {
    (void)state;
    struct mmopt_search *search = make_line(0, 600);
    assert_ok(mmopt_search_set_number(search, "maximize", 1));
    assert_ok(mmopt_search_set_number(search, "constraints", 1));
    uint64_t ticket;
    double x;
    while (mmopt_search_ask(search, &ticket, &x) == MMOPT_OK)
        assert_ok(mmopt_search_tell(search, ticket, 2, (double[]){5 - pow(x * x - 1, 2), -x}));
    struct mmopt_optimum optimum;
    assert_int_equal(mmopt_search_optimum_count(search), 1);
    assert_ok(mmopt_search_optimum(search, 0, &optimum, &x));
    assert_near(x, 1, 0.01);
    assert_near(optimum.objective, 5, 1e-3);
    mmopt_search_destroy(search);
}

static void an_imported_result_is_listed_and_costs_nothing(void **state) {
    (void)state;
    struct mmopt_search *search = make_line(0, 10);
    assert_ok(mmopt_search_set_choice(search, "method", "sample"));
    assert_ok(mmopt_search_import(search, (double[]){0.5}, 1, (double[]){-3}));
    assert_ok(mmopt_search_import(search, (double[]){0.7}, 1, (double[]){-INFINITY}));
    uint64_t ticket;
    double x;
    int asked = 0;
    for (; mmopt_search_ask(search, &ticket, &x) == MMOPT_OK; asked++)
        assert_ok(mmopt_search_tell(search, ticket, 1, (double[]){x * x}));
    assert_int_equal(asked, 10);
    struct mmopt_optimum optimum;
    assert_ok(mmopt_search_optimum(search, 0, &optimum, &x));
    assert_near(x, 0.5, 0);
    assert_near(optimum.objective, -3, 0);
    mmopt_search_destroy(search);
}

static void keep_above_half(void *calls, const double *point, double *excesses) {
    ++*(int *)calls;
    excesses[0] = 0.5 - point[0];
}

static void no_point_breaks_a_screen(void **state) {
    (void)state;
    struct mmopt_search *search = make_line(0, 200);
    int calls = 0;
    assert_refused(search, mmopt_search_set_screen(search, 1, NULL, NULL), "needs a function");
    assert_ok(mmopt_search_set_screen(search, 1, keep_above_half, &calls));
    uint64_t ticket;
    double x, told[200], result;
    for (size_t count = 0; mmopt_search_ask(search, &ticket, &x) == MMOPT_OK; count++) {
        assert_true(x >= 0.5);
        told[count] = x;
        assert_ok(mmopt_search_tell(search, ticket, 1, (double[]){x * x}));
    }
    assert_true(calls > 0);
    assert_ok(mmopt_search_optimum(search, 0, NULL, &x));
    assert_near(x, 0.5, 1e-4);
    assert_ok(mmopt_search_optimum_detail(search, 0, "result", &result));
    assert_near(told[(size_t)result], x, 0);
    assert_refused(search, mmopt_search_optimum_detail(search, 0, "rest", &result), "no detail");
    assert_int_equal(mmopt_search_is_idle(search, 0), 0);
    assert_refused(search, mmopt_search_is_idle(search, 1), "no parameter 1");
    mmopt_search_destroy(search);
}

static void the_host_keeps_its_blas_threads(void **state) {
    (void)state;
    openblas_set_num_threads(2);
    int threads = openblas_get_num_threads();
    struct mmopt_search *search = make_line(0, 10);
    assert_ok(mmopt_search_ask(search, &(uint64_t){0}, &(double){0}));
    assert_int_equal(openblas_get_num_threads(), threads);
    mmopt_search_destroy(search);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_descriptions_are_refused),
        cmocka_unit_test(bad_points_and_results_are_refused),
        cmocka_unit_test(sign_and_constraints_decide_the_optima),
        cmocka_unit_test(an_imported_result_is_listed_and_costs_nothing),
        cmocka_unit_test(no_point_breaks_a_screen),
        cmocka_unit_test(the_host_keeps_its_blas_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
