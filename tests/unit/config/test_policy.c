/* The interpolation of branches over contexts. */
#include "load.h"

#include "common/base/memory.h"
#include "common/policy/policy.h"

#define XY "[parameters]\nx = { min = -9, max = 9 }\ny = { min = -9, max = 9 }\n"
#define GRID "[contexts]\ns = [0.0, 1.0, 3.0]\nt = [20.0, 10.0]\n"
#define ENDS "[contexts]\ns = [0.0, 1.0]\n"
#define RULES(list) TAIL "constraints = [" list "]\n"

static struct policy_answer answer;

static struct policy *open_policy(const char *text) {
    return policy_create(load(text, NULL));
}

static void close_policy(struct policy *policy) {
    struct config *config = (struct config *)policy->config;
    policy_destroy(policy);
    config_free(config);
}

static const double *fixed_of(const struct policy *policy, size_t context) {
    return policy->config->space.fixed + context * policy->config->space.n_values;
}

/* For a config with two contexts. */
static struct policy *between(const char *text, const double *first, const double *second) {
    struct policy *policy = open_policy(text);
    policy_set(policy, 0, 1, first, 0, 0);
    policy_set(policy, 1, 1, second, 0, 0);
    return policy;
}

static void ask(const struct policy *policy, double *values) {
    assert_int_equal(policy_look_up(policy, values, 0, false, &answer), LOOKUP_OK);
}

static void a_grid_is_multilinear_and_exact_at_its_entries(void **state) {
    (void)state;
    struct policy *policy = open_policy(XY TAIL GRID);
    for (size_t c = 0; c < 6; c++) {
        const double *at = fixed_of(policy, c);
        policy_set(policy, c, 1, (double[]){at[2] * at[3] / 10, 0.1}, at[2], 0);
    }
    double values[] = {0, 0, 2.5, 12};
    ask(policy, values);
    assert_near(values[0], 3, 1e-14);
    assert_near(values[1], 0.1, 0);
    assert_near(answer.objective, 2.5, 1e-14);
    assert_int_equal(answer.stencil.count, 4);
    assert_int_equal(policy_corner(policy, &answer, 0), 5);
    values[2] = 1, values[3] = 20;
    ask(policy, values);
    assert_int_equal(answer.stencil.count, 1);
    assert_near(values[0], 2, 0);
    values[2] = 3.5;
    assert_int_equal(policy_look_up(policy, values, 0, false, &answer), LOOKUP_OUTSIDE);
    assert_int_equal(policy_look_up(policy, values, 0, true, &answer), LOOKUP_OK);
    assert_near(values[0], 7, 1e-12);
    values[2] = 30;
    assert_int_equal(policy_look_up(policy, values, 0, true, &answer), LOOKUP_OK);
    assert_near(values[0], 9, 0);
    close_policy(policy);
}

static void branches_cross_and_end_without_blending(void **state) {
    (void)state;
    struct policy *policy = open_policy(XY TAIL "[contexts]\ns = [0.0, 1.0, 2.0, 3.0]\n");
    for (size_t c = 0; c < 3; c++)
        policy_set(policy, c, 1, (double[]){-5, (double)c}, (double)c, 0.01);
    for (size_t c = 0; c < 2; c++)
        policy_set(policy, c, 2, (double[]){5, (double)c}, 0.5, 0);
    policy_set(policy, 3, 3, (double[]){0, 0}, 0, 0);
    static const double best[][2] = {{0.4, 1}, {0.505, 1}, {0.6, 2}, {1, 2}, {1.1, 1}};
    for (size_t i = 0; i < LENGTH(best); i++) {
        double values[] = {0, 0, best[i][0]};
        ask(policy, values);
        assert_int_equal(answer.branch, best[i][1]);
        assert_near(values[0], answer.branch == 1 ? -5 : 5, 0);
        assert_near(values[1], best[i][0], 1e-14);
    }
    double values[] = {0, 0, 2.25};
    for (int branch = 0; branch <= 4; branch++)
        assert_int_equal(policy_look_up(policy, values, branch, false, &answer), LOOKUP_NO_BRANCH);
    assert_int_equal(policy_look_up(policy, values, 4, true, &answer), LOOKUP_NO_BRANCH);
    for (int branch = 0; branch <= 2; branch += 2) {
        assert_int_equal(policy_look_up(policy, values, branch, true, &answer), LOOKUP_OK);
        assert_near(values[0], branch ? 5 : -5, 0);
        assert_near(values[1], 2.25, 1e-12);
    }
    close_policy(policy);
}

/* A grid less one corner is full of ties between triangulations. */
static struct policy *open_scattered(bool on_lattice) {
    char *text = memory_printf(XY TAIL);
    struct rng rng = rng_make(1, 0);
    for (int i = 0; i < 48; i++) {
        bool moved = !on_lattice && i % 7 % 6 && i / 7 % 6;
        char *longer = memory_printf(
            "%s[[contexts]]\ns = %f\nt = %f\n", text, i % 7 + (moved ? rng_uniform(&rng) - 0.5 : 0),
            100 * (floor(i / 7.0) + (moved ? rng_uniform(&rng) - 0.5 : 0)));
        free(text);
        text = longer;
    }
    struct policy *policy = open_policy(text);
    free(text);
    for (size_t c = 0; c < 48; c++) {
        const double *at = fixed_of(policy, c);
        policy_set(policy, c, 1, (double[]){at[2] - at[3] / 100, rng_uniform(&rng)}, 0, 0);
    }
    return policy;
}

static void scattered_contexts_are_linear_local_and_continuous(void **state) {
    (void)state;
    for (int on_lattice = 0; on_lattice < 2; on_lattice++) {
        struct policy *policy = open_scattered(on_lattice);
        double before = NAN;
        for (int i = 0; i <= 3000; i++) {
            double values[] = {0, 0, i / 500.0, 250 + 240 * sin(i / 500.0)};
            ask(policy, values);
            assert_near(values[0], values[2] - values[3] / 100, 1e-7);
            assert_false(fabs(values[1] - before) > 0.05);
            before = values[1];
            for (size_t k = 0; k < answer.stencil.count; k++)
                assert_near(fixed_of(policy, policy_corner(policy, &answer, k))[2], values[2],
                            on_lattice ? 1 : 2.5);
        }
        double corner[] = {0, 0, 5.6, 560};
        assert_int_equal(policy_look_up(policy, corner, 0, false, &answer), LOOKUP_OUTSIDE);
        assert_int_equal(policy_look_up(policy, corner, 0, true, &answer), LOOKUP_OK);
        assert_near(corner[0], 0, 1e-7);
        close_policy(policy);
    }
}

static void contexts_in_a_line_serve_only_that_line(void **state) {
    (void)state;
    struct policy *policy =
        between("contexts = [{s = 0.1, t = 30.0}, {s = 0.4, t = 60.0}]\n" XY TAIL, (double[]){0, 0},
                (double[]){3, 6});
    double values[] = {0, 0, 0.2, 40};
    ask(policy, values);
    assert_near(values[1], 2, 1e-12);
    values[3] = 41;
    assert_int_equal(policy_look_up(policy, values, 0, false, &answer), LOOKUP_OUTSIDE);
    close_policy(policy);
}

static void text_separates_maps_and_twins_have_none(void **state) {
    (void)state;
    struct policy *policy = open_policy(X TAIL "[contexts]\noil = ['a', 'b']\ns = [0.0, 1.0]\n");
    for (size_t c = 0; c < 4; c++)
        policy_set(policy, c, 1, &(double){(double)c / 4}, 0, 0);
    double values[] = {0, 1, 0.5};
    ask(policy, values);
    assert_near(values[0], 0.625, 1e-15);
    assert_int_equal(policy_map_of(policy, 2), 1);
    values[1] = 0.5;
    assert_int_equal(policy_look_up(policy, values, 0, true, &answer), LOOKUP_NO_MAP);
    close_policy(policy);
    policy = open_policy("contexts = [{name = 'p', s = 1.5}, {name = 'q', s = 1.5}]\n" X TAIL);
    assert_mentions(policy->obstacle, "\"p\" and \"q\"");
    close_policy(policy);
}

static void each_kind_of_parameter_takes_a_value_of_its_own_kind(void **state) {
    (void)state;
    struct policy *policy =
        between("[parameters]\ng = { min = 1e-3, max = 10, scale = 'log' }\n"
                "n = { min = 0, max = 1, step = 0.1 }\nr = { choices = [1, 2.2, 4.7, 10] }\n"
                "oil = { choices = ['a', 'b', 'c'] }\nd = { formula = 'n + s' }\n" TAIL ENDS,
                (double[]){1e-3, 0, 0, 0}, (double[]){10, 0.7, 3, 2});
    double values[6] = {[5] = 0.4};
    ask(policy, values);
    assert_near(values[0], pow(10, -1.4), 1e-15);
    assert_memory_equal(values + 1, ((double[]){0.3, 2.2, 0, 0.3 + 0.4}), 4 * sizeof(double));
    close_policy(policy);
}

static void assert_allowed_throughout(struct policy *policy, double *values, double last) {
    const struct config *config = policy->config;
    size_t s = space_find(&config->space, "s");
    double point[8];
    for (int i = 0; i <= 101; i++) {
        values[s] = i <= 100 ? i / 100.0 : last;
        ask(policy, values);
        struct score score = {0};
        assert_true(objective_score(config->objective, 0, values, (double[]){0, 0}, &score));
        assert_true(score.feasible);
        assert_true(space_reduce(&config->space, values, point));
    }
    close_policy(policy);
}

static void curved_constraints_hold_at_the_nearest_point(void **state) {
    (void)state;
    double values[4];
    assert_allowed_throughout(
        between(XY RULES("'x^2 + y^2 >= (1 + s)^2'") ENDS, (double[]){1, 0}, (double[]){0, 2}),
        values, 0.5);
    assert_near(values[0], 1.5 / sqrt(5), 1e-6);
    assert_near(values[1], 3 / sqrt(5), 1e-6);
    assert_allowed_throughout(
        between(XY "z = { min = 0, max = 9 }\n" RULES("'x * y == 4', 'x + y + z == 6'") ENDS,
                (double[]){1, 4, 1}, (double[]){2, 2, 2}),
        values, 0.5);
    assert_near(values[0], 1.4, 0.1);
    assert_allowed_throughout(between("[parameters]\nx = { min = 0, max = 1 }\n"
                                      "y = { min = 0, max = 9 }\n" RULES("'x + y >= 1 + sqrt(s)'")
                                          ENDS,
                                      (double[]){1, 0}, (double[]){1, 1}),
                              values, 0.25);
    assert_near(values[0], 1, 1e-9);
    assert_near(values[1], 0.5, 1e-9);
    assert_allowed_throughout(
        between(XY RULES("'x <= 1 or x >= 2'") ENDS, (double[]){0, 0}, (double[]){4, 4}), values,
        0.4);
    assert_near(values[0], 2, 1e-9);
    assert_near(values[1], 1.6, 1e-9);
}

static void steps_are_rounded_so_that_constraints_hold(void **state) {
    (void)state;
    double values[5];
    assert_allowed_throughout(between("[parameters]\nn = { min = 0, max = 9, step = 1, count = 3 "
                                      "}\n" RULES("'n1 + n2 + n3 == 9'") ENDS,
                                      (double[]){0, 0, 9}, (double[]){4, 5, 0}),
                              values, 0.7);
    assert_memory_equal(values, ((double[]){3, 3, 3}), 3 * sizeof(double));
    assert_allowed_throughout(between("[parameters]\np = { min = 0, max = 1, count = 4, order = "
                                      "'falling', max_change = 0.1 }\n" TAIL ENDS,
                                      (double[]){0.4, 0.3, 0.3, 0.2}, (double[]){1, 0.9, 0.9, 0.8}),
                              values, 0.5);
    assert_near(values[3], 0.5, 1e-12);
}

static void constraints_of_cases_and_of_some_contexts_hold(void **state) {
    (void)state;
    struct policy *policy = between(XY RULES("'x * y >= load'") ENDS "[cases]\nload = [1, 4]\n",
                                    (double[]){-1, -4}, (double[]){4, 1});
    double values[] = {0, 0, 0.9, 0};
    ask(policy, values);
    assert_near(values[0] * values[1], 4, 1e-12);
    assert_near(values[3], 1, 0);
    close_policy(policy);
    policy = open_policy("contexts = [{s = 2.0}, {s = 0.0, constraints = ['abs(x) >= 1']}, "
                         "{s = 1.0, constraints = ['abs(x) >= 1']}]\n" XY TAIL);
    for (size_t c = 0; c < 3; c++)
        policy_set(policy, c, 1, (double[]){c == 2 ? 1 : -1, 0}, 0, 0);
    values[2] = 0.75;
    ask(policy, values);
    assert_near(values[0], 1, 1e-9);
    values[2] = 1.25;
    ask(policy, values);
    assert_near(values[0], 0.5, 1e-15);
    close_policy(policy);
    policy = between(X RULES("'x <= 4 * (s - 0.5)^2 - 0.1'") ENDS, &(double){0}, &(double){0});
    assert_int_equal(policy_look_up(policy, (double[]){0, 0.5}, 0, false, &answer),
                     LOOKUP_NOT_ALLOWED);
    close_policy(policy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_is_multilinear_and_exact_at_its_entries),
        cmocka_unit_test(branches_cross_and_end_without_blending),
        cmocka_unit_test(scattered_contexts_are_linear_local_and_continuous),
        cmocka_unit_test(contexts_in_a_line_serve_only_that_line),
        cmocka_unit_test(text_separates_maps_and_twins_have_none),
        cmocka_unit_test(each_kind_of_parameter_takes_a_value_of_its_own_kind),
        cmocka_unit_test(curved_constraints_hold_at_the_nearest_point),
        cmocka_unit_test(steps_are_rounded_so_that_constraints_hold),
        cmocka_unit_test(constraints_of_cases_and_of_some_contexts_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
