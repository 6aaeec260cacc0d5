#include "load.h"

#include "common/base/memory.h"

#define GOAL X SIMULATOR "[objective]\n"

static const char two_contexts[] =
    GOAL "targets = { a = { value = 1, weight = 4 }, 'b / 2' = 3 }\n"
         "[[contexts]]\n"
         "[[contexts]]\ntargets = { a = 5, x = { value = 0, weight = 9 } }\n";

static void the_reward_follows_the_goal(void **state) {
    (void)state;
    for (int maximize = 0; maximize < 2; maximize++) {
        struct config *config =
            load(GOAL "minimize = 'a + 10 * x'\n", maximize ? "objective.maximize=a + 10*x" : NULL);
        struct score score = {0};
        assert_true(
            objective_score(config->objective, 0, (double[]){0.5}, (double[]){2, 0}, &score));
        assert_near(score.objective, 7, 0);
        assert_near(score.reward, maximize ? 7 : -7, 0);
        assert_false(
            objective_score(config->objective, 0, (double[]){0.5}, (double[]){NAN, 0}, &score));
        config_free(config);
    }
}

static void contexts_change_and_add_targets(void **state) {
    (void)state;
    struct config *config = load(two_contexts, NULL);
    double residuals[3], values[] = {1}, outputs[] = {2, 10};
    struct score score = {.residuals = residuals};
    assert_int_equal(objective_shape(config->objective, 0).n_residuals, 2);
    assert_true(objective_score(config->objective, 0, values, outputs, &score));
    assert_near(score.objective, 4 * 1 + 4, 0);
    assert_int_equal(objective_shape(config->objective, 1).n_residuals, 3);
    assert_true(objective_score(config->objective, 1, values, outputs, &score));
    assert_near(score.reward, -(4 * 9 + 4 + 9), 0);
    assert_memory_equal(residuals, ((double[]){-6, 2, 3}), sizeof residuals);
    config_free(config);

    config = load(two_contexts, "objective.minimize=b");
    assert_int_equal(objective_shape(config->objective, 1).n_residuals, 0);
    config_free(config);
}

static void limits_count_only_when_passed(void **state) {
    (void)state;
    struct config *config =
        load(GOAL "targets = { a = { max = 14, weight = 4 }, b = { min = 3, max = 5 }, "
                  "x = { value = 1, sigma = 0.5 } }\n"
                  "[[contexts]]\n[[contexts]]\ntargets = { a = 10, x = { weight = 9 } }\n",
             NULL);
    struct objective_shape shape = objective_shape(config->objective, 0);
    assert_int_equal(shape.n_residuals, 4);
    assert_int_equal(shape.n_one_sided, 3);
    assert_int_equal(shape.n_observations, 1);
    assert_true(shape.has_sigmas);
    double residuals[4];
    struct score score = {.residuals = residuals};
    assert_true(objective_score(config->objective, 0, (double[]){0}, (double[]){11, 1}, &score));
    assert_near(score.objective, 0 + 4 + 4, 0);
    assert_memory_equal(residuals, ((double[]){-2, -6, 2, -4}), sizeof residuals);
    assert_true(objective_score(config->objective, 0, (double[]){1}, (double[]){15, 4}, &score));
    assert_near(score.objective, 4, 0);
    assert_false(objective_score(config->objective, 0, (double[]){1}, (double[]){NAN, 4}, &score));

    assert_false(objective_shape(config->objective, 1).has_sigmas);
    assert_true(objective_score(config->objective, 1, (double[]){0}, (double[]){7, 8}, &score));
    assert_near(score.objective, 36 + 9 + 9, 0);
    config_free(config);
}

static void excesses_are_relative_to_their_limits(void **state) {
    (void)state;
    struct config *config = load(
        GOAL "minimize = 'a'\nconstraints = ['a <= 6500', '0.002 >= b > 0', '1e6 * x <= 5e5']\n",
        NULL);
    struct objective *objective = config->objective;
    assert_int_equal(objective_shape(objective, 0).n_constraints, 3);
    assert_int_equal(objective_shape(objective, 0).n_screens, 1);
    assert_string_equal(objective_constraint(objective, 0, 1)->text, "0.002 >= b");
    assert_string_equal(objective_constraint(objective, 0, 2)->text, "b > 0");

    double excesses[3];
    struct score score = {.constraints = excesses};
    assert_true(objective_score(objective, 0, (double[]){0}, (double[]){6565, 0.003}, &score));
    assert_false(score.feasible);
    assert_near(excesses[0], 0.01, 1e-15);
    assert_near(excesses[1], 0.5, 1e-15);
    objective_screen(objective, 0, (double[]){0.75}, excesses);
    assert_near(excesses[0], 1, 0.3);

    static const double edges[][4] = {
        {0.5, 6500, 0.002, true}, {0.5, 6500, 0, false}, {0.51, 0, 0.001, false}};
    for (size_t i = 0; i < LENGTH(edges); i++) {
        assert_true(objective_score(objective, 0, edges[i], edges[i] + 1, &score));
        assert_int_equal(score.feasible, edges[i][3]);
    }
    config_free(config);
}

static void a_screen_that_cannot_be_computed_is_broken(void **state) {
    (void)state;
    struct config *config = load(GOAL "minimize = 'a'\nconstraints = 'sqrt(x - 0.5) <= 1'", NULL);
    double excess = 0;
    objective_screen(config->objective, 0, (double[]){0.25}, &excess);
    assert_true(excess > 0 && isfinite(excess));
    config_free(config);
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {GOAL, ":5: objective: a goal is missing"},
        {GOAL "minimise = 'a'", "did you mean \"minimize\"?"},
        {GOAL "minimize = 'a'\nmaximize = 'b'", "only one of"},
        {GOAL "minimize = 'a'\ntargets = { a = 1 }", "only one of"},
        {GOAL "minimize = 'a + c'",
         ":6: objective.minimize: unknown name \"c\"; use one of x, a, b"},
        {GOAL "targets = { c = 1 }", "objective.targets.c: unknown name"},
        {GOAL "targets = { a = { weight = 1 } }", "value is missing"},
        {GOAL "targets = { a = { value = 1, wieght = 1 } }", "did you mean \"weight\"?"},
        {GOAL "targets = { a = { value = 1, weight = -1 } }", "at least 0"},
        {GOAL "targets = { a = { value = 1, max = 2 } }", ":6: objective.targets.a: give either"},
        {GOAL "targets = { a = { min = 3, max = 2 } }", "min must be below max"},
        {GOAL "targets = { a = { value = 1, sigma = 0 } }", "objective.targets.a.sigma"},
        {GOAL "targets = { a = { value = 1, sigma = 1, weight = 1 } }", "either weight or sigma"},
        {GOAL "[[contexts]]\ntargets = { a = 1 }\n[[contexts]]", "contexts[2]: a goal is missing"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(cases[i][0], NULL, cases[i][1]);
    assert_refused(X TAIL, "objective.constraints=a == 0", "drift == 0 +- 0.01");
    assert_refused(X TAIL, "objective.constraints=a + 1", "one inequality");
    assert_refused(X TAIL, "objective.constraints=a < 1 && b", "one inequality");
    assert_refused(X TAIL, "objective.constraints=a < 1 ? b : 2", "one inequality");
    assert_refused(X TAIL, "objective.constraints=a == b == 1", "one inequality");
    assert_refused(X TAIL, "objective.constraints=a = 1", "compare with");
    assert_refused(X TAIL, "objective.constraints=a == 1 +- 0", "above 0");
    assert_refused(X TAIL, "objective.constraints=a < 1 > b", "one inequality");
    assert_refused(X TAIL, "objective.constraints=a <= 6,500", "comma");
    assert_refused(X TAIL, "objective.constraints=a <", "missing");
    assert_refused(X TAIL, "objective.constraints=1 < 2", "names no parameter");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reward_follows_the_goal),
        cmocka_unit_test(contexts_change_and_add_targets),
        cmocka_unit_test(limits_count_only_when_passed),
        cmocka_unit_test(excesses_are_relative_to_their_limits),
        cmocka_unit_test(a_screen_that_cannot_be_computed_is_broken),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
