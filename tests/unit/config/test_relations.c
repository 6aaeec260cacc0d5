/* Derived parameters, curves and standard series. */
#include "load.h"

#include "common/base/memory.h"

static bool is_allowed(struct config *config, const double *values) {
    struct score score = {0};
    assert_true(objective_score(config->objective, 0, values, (double[]){0, 0}, &score));
    return score.feasible;
}

static void derived_values_follow_in_any_order(void **state) {
    (void)state;
    struct config *config =
        load("[parameters]\ntotal = { formula = 'twice + load', max = 11 }\n"
             "twice = { formula = '2 * x' }\nx = { min = 0, max = 1 }\nn = { formula = 'ceil(x)' "
             "}\n" TAIL "[[contexts]]\nload = 10\n[[contexts]]\nload = 20\n",
             NULL);
    const struct space *space = &config->space;
    double values[5];
    assert_int_equal(space->dim, 1);
    space_expand(space, 1, &(double){0.25}, values);
    assert_memory_equal(values, ((double[]){20.5, 0.5, 0.25, 1, 20}), sizeof values);
    assert_true(space_in_context(space, 1, values));
    values[1] = 0.75;
    assert_false(space_in_context(space, 1, values));
    assert_true(parameter_is_real(&space->parameters[0]));
    assert_false(parameter_is_real(&space->parameters[3]));
    for (int broken = 0; broken < 2; broken++) {
        space_expand(space, 0, &(double){0.5 + 0.1 * broken}, values);
        assert_int_equal(is_allowed(config, values), !broken);
    }
    config_free(config);
}

static void curves_keep_their_order_and_their_pace(void **state) {
    (void)state;
    static const char curve[] =
        "[parameters]\np = { min = 0, max = 1, count = 3, max_change = 0.1 }\n" TAIL;
    static const struct {
        const char *override;
        double values[3];
        bool allowed;
    } cases[] = {
        {NULL, {0.3, 0.4, 0.3}, true},
        {NULL, {0.3, 0.4, 0.29}, false},
        {"parameters.p.order=rising", {0.3, 0.4, 0.4}, true},
        {"parameters.p.order=rising", {0.3, 0.4, 0.39}, false},
        {"parameters.p.order=rising", {0.3, 0.41, 0.41}, false},
        {"parameters.p.order=falling", {0.4, 0.3, 0.3}, true},
        {"parameters.p.order=falling", {0.4, 0.3, 0.31}, false},
        {"parameters.p.order=falling", {0.4, 0.3, 0.19}, false},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        struct config *config = load(curve, cases[k].override);
        assert_int_equal(is_allowed(config, cases[k].values), cases[k].allowed);
        config_free(config);
    }
}

static void series_give_the_numbers_as_typed(void **state) {
    (void)state;
    static const struct {
        const char *entry;
        size_t count;
        double members[6];
    } cases[] = {
        {"'E12', min = 4.7e-9, max = 1.2e-8", 6, {4.7e-9, 5.6e-9, 6.8e-9, 8.2e-9, 1e-8, 1.2e-8}},
        {"'E3', min = 900, max = 1e4", 4, {1000, 2200, 4700, 10000}},
        {"'E24', min = 27, max = 39", 5, {27, 30, 33, 36, 39}},
        {"'E96', min = 4.7, max = 5.2", 4, {4.75, 4.87, 4.99, 5.11}},
        {"'E192', min = 900, max = 935", 3, {909, 920, 931}},
        {"'R10', min = 2, max = 6.3", 6, {2, 2.5, 3.15, 4, 5, 6.3}},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        char *text = memory_printf("[parameters]\nr = { series = %s }\n" TAIL, cases[k].entry);
        struct config *config = load(text, NULL);
        const struct parameter *parameter = config->space.parameters;
        assert_int_equal(parameter->n_choices, cases[k].count);
        assert_memory_equal(parameter->choices, cases[k].members, cases[k].count * sizeof(double));
        config_free(config);
        free(text);
    }
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {X "y = { formula = '2 * z' }\n" TAIL, ":3: parameters.y.formula: unknown name \"z\""},
        {X "y = { formula = 'a' }\n" TAIL, "unknown name \"a\""},
        {X "u = { formula = 'y' }\ny = { formula = 'x + y' }\n" TAIL,
         ":4: parameters.y.formula: y depends on itself"},
        {X "y = { formula = 'log(-x)' }\n" TAIL, "no finite number"},
        {X "y = { formula = 'x', start = 1 }\n" TAIL, "only unit, min and max"},
        {X "y = { formula = 'x', count = 2 }\n" TAIL, "takes no count"},
        {X "y = { formula = 'x' }\n" TAIL "[[contexts]]\ny = 1", "y is derived"},
        {X "p = { min = 0, max = 1, order = 'rising' }\n" TAIL,
         ":3: parameters.p.order: describes a curve"},
        {X "p = { min = 0, max = 1, count = 2, order = 'up' }\n" TAIL, "rising"},
        {X "p = { min = 0, max = 1, count = 2, max_change = -1 }\n" TAIL,
         "parameters.p.max_change"},
        {X "p = { min = 0, max = 9, step = 2, count = 2, max_change = 1 }\n" TAIL,
         "less than one step"},
        {X "p = { min = [2, 0], max = [3, 1], count = 2, order = 'rising' }\n" TAIL,
         "no value of p2"},
        {X "p = { choices = ['a', 'b'], count = 2, order = 'rising' }\n" TAIL, "need numbers"},
        {X "r = { series = 'E13', min = 1, max = 9 }\n" TAIL, "is not a choice"},
        {X "r = { series = 'E12', min = 1 }\n" TAIL, "needs a min and a max"},
        {X "r = { series = 'E12', min = 0, max = 1 }\n" TAIL, "parameters.r.min"},
        {X "r = { series = 'E3', min = 3, max = 4 }\n" TAIL, "has 0 members"},
        {X "r = { series = 'E192', min = 1, max = 1e9 }\n" TAIL, "has 1729 members"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(cases[i][0], NULL, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derived_values_follow_in_any_order),
        cmocka_unit_test(curves_keep_their_order_and_their_pace),
        cmocka_unit_test(series_give_the_numbers_as_typed),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
