/* The valley test on a fit of one parameter, from 1 to a known optimum at 0. */
#include "check.h"

#include "master/search/basins/valley.h"

static double straight(double x) {
    return x;
}

/* Falls all the way to the first probe, and hides a ridge before it. */
static double with_ridge(double x) {
    return pow(x, 4) + exp(-pow((x - 0.83) / 0.03, 2));
}

static size_t simulate(struct search_core *core, double (*residual_at)(double), double x) {
    double residual = residual_at(x), scratch[1];
    return core_record(
        core,
        &(struct search_result){NO_TICKET, STAGE_PROBE, &x, -residual * residual, &residual, NULL},
        scratch);
}

static void expect(double (*residual_at)(double), double strictness, enum valley_result expected,
                   size_t probes) {
    struct search_core core;
    struct batch batch = {.dim = 1};
    core_init(&core, &(struct search_problem){.dim = 1,
                                              .axes = &(struct axis){.max = 1},
                                              .n_residuals = 1,
                                              .budget = 100,
                                              .options = search_options_default()});
    struct valley_test test = {.needed = 3, .rule = {.from_reward = -1, .strictness = strictness}};
    test.from = simulate(&core, residual_at, 1);
    test.to = simulate(&core, residual_at, 0);
    enum valley_result result;
    while ((result = valley_test_advance(&test, &core, &batch)) == VALLEY_PROBING)
        batch.rows[0] = simulate(&core, residual_at, batch.points[0]);
    assert_int_equal(result, expected);
    assert_int_equal(test.done, probes);
    batch_free(&batch);
    core_free(&core);
}

static void straight_residuals_need_one_probe(void **state) {
    (void)state;
    expect(straight, 0.5, VALLEY_NONE, 1);
}

static void bent_residuals_get_further_probes(void **state) {
    (void)state;
    expect(with_ridge, 0.5, VALLEY_FOUND, 2);
}

static void two_optima_are_merged_only_after_all_probes(void **state) {
    (void)state;
    expect(straight, 0, VALLEY_NONE, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(straight_residuals_need_one_probe),
        cmocka_unit_test(bent_residuals_get_further_probes),
        cmocka_unit_test(two_optima_are_merged_only_after_all_probes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
