#include "load.h"

#include "common/base/memory.h"

static const char every_kind[] = "[parameters]\n"
                                 "zeta = { min = 1e-3, max = 10, scale = 'log', unit = 's' }\n"
                                 "teeth = { min = 0, max = 1, step = 0.1, start = 0.3 }\n"
                                 "mass = 1200\n"
                                 "p = { min = 0, max = [1, 2], count = 2, start = 0.5 }\n"
                                 "'k[]' = { value = 7, count = 1 }\n"
                                 "size = { choices = [8, 2, 4], start = 8 }\n"
                                 "oil = { choices = ['thin', 'thick'], start = 'thick' }\n"
                                 "stiffness = { max = 50 }\n" TAIL;

static void defaults_apply(void **state) {
    (void)state;
    struct config *config = load(X TAIL, NULL);
    assert_string_equal(config->run.archive, "/data/work/shift.h5");
    assert_int_equal(config->run.max_evaluations, 1000);
    assert_int_equal(config->run.seed, 1);
    assert_true(isinf(config->run.max_time));
    assert_int_equal(config->search.method, METHOD_AUTO);
    assert_int_equal(config->space.n_contexts, 1);
    config_free(config);
}

static void parameters_keep_their_order_and_kind(void **state) {
    (void)state;
    struct config *config = load(every_kind, NULL);
    const struct space *space = &config->space;
    const char *names[] = {"zeta", "teeth", "mass", "p1", "p2", "k[1]", "size", "oil", "stiffness"};
    const double starts[] = {0.1, 0.3, 1200, 0.5, 0.5, 7, 8, 1, 20};
    double point[7], back[7], values[9];
    assert_int_equal(space->n_values, LENGTH(values));
    assert_int_equal(space->dim, LENGTH(point));
    assert_true(space_start(space, point));
    space_expand(space, 0, point, values);
    for (size_t i = 0; i < LENGTH(names); i++) {
        assert_string_equal(space->parameters[i].name, names[i]);
        assert_near(values[i], starts[i], i ? 0 : 1e-15);
    }
    assert_near(space->axes[3].max, 2, 0);
    assert_near(point[4], 2, 0);
    assert_string_equal(parameter_label(&space->parameters[7], 1), "thick");
    assert_string_equal(space->parameters[8].unit, "N/m");
    assert_near(space->axes[6].min, 10, 0);
    assert_near(space->axes[6].max, 50, 0);

    assert_true(space_reduce(space, values, back));
    assert_memory_equal(point, back, sizeof point);
    const double disallowed[] = {11, 0.35, NAN, NAN, 2.5, NAN, 5, 2, 9};
    for (size_t i = 0; i < LENGTH(values); i++) {
        space_expand(space, 0, point, values);
        values[i] = disallowed[i];
        assert_int_equal(space_reduce(space, values, back), !space->parameters[i].free);
    }
    config_free(config);
}

static void a_models_start_outside_the_range_is_dropped(void **state) {
    (void)state;
    struct config *config = load("[parameters]\nstiffness = { min = 30 }\n" TAIL, NULL);
    double point = 0;
    assert_false(space_start(&config->space, &point));
    assert_near(point, 60, 0);
    config_free(config);
}

static void contexts_set_fixed_values(void **state) {
    (void)state;
    struct config *config = load("[parameters]\ntorque = 100\nx = { min = 0, max = 1 }\n" TAIL
                                 "[[contexts]]\nname = 'light'\ngear = 1\nroad = 'dry'\n"
                                 "[[contexts]]\nroad = 'wet'\ntorque = 250\ngear = 2\n",
                                 "contexts.2.gear=3");
    const struct space *space = &config->space;
    const double expected[][4] = {{100, 0.5, 1, 0}, {250, 0.5, 3, 1}};
    assert_int_equal(space->n_values, 4);
    assert_string_equal(space->context_names[0], "light");
    assert_string_equal(space->context_names[1], "2");
    for (size_t c = 0; c < 2; c++) {
        double values[4];
        space_expand(space, c, &(double){0.5}, values);
        assert_memory_equal(values, expected[c], sizeof values);
        assert_true(space_in_context(space, c, values));
        assert_false(space_in_context(space, 1 - c, values));
    }
    assert_string_equal(parameter_label(&space->parameters[3], 1), "wet");
    config_free(config);
}

static void durations_read_as_written(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"90", 90},     {"'90'", 90},     {"11h30m", 41400},   {"1h 30min", 5400},
                 {"500ms", 0.5}, {"1.5d", 129600}, {"11:30:00", 41400}, {"2-00:00:01", 172801}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *override = memory_printf("run.max_time=%s", cases[i].text);
        struct config *config = load(X TAIL, override);
        assert_near(config->run.max_time, cases[i].seconds, 0);
        config_free(config);
        free(override);
    }
    const char *bad[] = {"run.max_time=11:30", "run.max_time=1h30", "run.max_time=0",
                         "run.max_time=-5s",   "run.max_time=soon", "run.max_time=1,5h"};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_refused(X TAIL, bad[i], "--set run.max_time: must be a time");
}

static void overrides_replace_in_place(void **state) {
    (void)state;
    struct config *config = load(every_kind, "parameters.teeth.value=0.25");
    assert_false(config->space.parameters[1].free);
    assert_near(config->space.fixed[1], 0.25, 0);
    config_free(config);
    config = load(every_kind, "parameters.mass={min=1,max=2}");
    assert_true(config->space.parameters[2].free);
    config_free(config);
    config = load(X TAIL, "run.archive=2024");
    assert_string_equal(config->run.archive, "/data/work/2024");
    config_free(config);
    config = load(X TAIL, "run.seed=9007199254740993");
    assert_int_equal(config->run.seed, 9007199254740993);
    config_free(config);

    assert_refused(X TAIL, "run.sed=3", "--set run.sed: unknown key; did you mean \"seed\"?");
    assert_refused(X TAIL, "run.seed", "write table.key=value");
    assert_refused(X TAIL, "run.seed=1\nrun.in_flight=2", "must be a whole number");
    assert_refused(X TAIL, "parameters.x.min.a=1", "is one value");
}

static void a_mistyped_number_or_name_is_never_taken_for_another(void **state) {
    (void)state;
    struct config *config = load(X "m = 2\n" TAIL, "parameters.m=.5");
    assert_near(config->space.fixed[1], 0.5, 0);
    config_free(config);
    assert_refused(X "y = { min = 0, max = 2 }\n" TAIL, "parameters.y.value=1,5",
                   "must be a finite number");
    assert_refused(X "mass = '1450 kg'\n" TAIL, "objective.minimize=a/mass", "would count as 0");
    assert_refused(X "n = { choices = ['2', '4'] }\n" TAIL, "objective.constraints=a<n",
                   "would count as 0");
    assert_refused(X "mass = 2\n" TAIL, "parameters.mas=3", "did you mean \"mass\"?");
    assert_refused(X "mass = 2\n" TAIL, "parameters.mas.value=3", "did you mean \"mass\"?");
    config_free(load(X TAIL, "parameters.mass={ value = 3 }"));
}

static void another_method_sets_the_files_options_aside(void **state) {
    (void)state;
    const char *text = X TAIL "[search]\nmethod = 'de'\npopulation = 50\nwithin = 2\n";
    struct config *config = load(text, "search.method=auto");
    assert_int_equal(config->search.population, search_options_default().population);
    assert_near(config->search.within, 2, 0);
    config_free(config);
    assert_refused(text, "search.elite=0.1", "has no effect");
}

static void errors_give_place_cause_and_remedy(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {X TAIL "[run]\nmax_evals = 5\n",
         "work/shift.toml:8: run.max_evals: unknown key; did you mean \"max_evaluations\"?"},
        {X TAIL "[serach]\n", ":7: serach: unknown key; did you mean \"search\"?"},
        {X TAIL "[run]\nseed = '1'\n",
         "run.seed: must be a whole number of at least 0, not the text"},
        {X TAIL "[run]\nmax_evaluations = 1.5\n", "whole number of at least 1, not 1.5"},
        {X TAIL "[run]\nstart_from = './shift.h5'\n", "the run's own archive"},
        {X TAIL "[search]\nmethod = 'hierarchic'\n", "did you mean \"hierarchical\"?"},
        {X TAIL "[search]\nwithin = -1\n", "search.within: must be a number of at least 0, not -1"},
        {X TAIL "[search]\nwithin = nan\n", "not nan"},
        {X TAIL "[search]\npopulation = 50\n", "has no effect on method \"auto\""},
        {X "[simulator]\ntimout = 1\n", ":4: simulator.timout: unknown key; did you mean"},
        {X "y = { min = 0,5, max = 1 }\n", "shift.toml:3: not valid TOML"},
        {X "y = { mn = 0, max = 1 }\n" TAIL,
         ":3: parameters.y.mn: unknown key; did you mean \"min\""},
        {X "y = { min = 0 }\n" TAIL, ":3: parameters.y: max is missing"},
        {X "y = { min = 2, max = 1 }\n" TAIL, "min (2) must be below max (1)"},
        {X "y = { min = 0, max = inf }\n" TAIL, "must be a finite number, not inf"},
        {X "y = { min = 0, max = 1, scale = 'log' }\n" TAIL, "needs a min above 0"},
        {X "y = { min = 0, max = 1, step = 2 }\n" TAIL, "y.step: the step must be"},
        {X "y = { min = 0, max = 1, start = 2 }\n" TAIL, "2 is outside the range from 0 to 1"},
        {X "y = { min = 0, max = 9, step = 3, start = 4 }\n" TAIL, "the nearest is 3"},
        {X "y = { choices = [1, 2, 1] }\n" TAIL, "y.choices[3]: this choice is listed twice"},
        {X "y = { choices = ['u', 'u'] }\n" TAIL, "listed twice"},
        {X "y = { choices = [1, 'two'] }\n" TAIL, "y.choices[2]: must be a finite number"},
        {X "y = { choices = [1, 2], min = 0 }\n" TAIL, "not both"},
        {X "y = { min = [0], max = 1, count = 2 }\n" TAIL, "count is 2"},
        {X "y = [0, 1]\n" TAIL, "must be { min = 0, max = 1 }"},
        {X "body.mass = { min = 0, max = 1 }\n" TAIL, "if \"body.mass\" is one name"},
        {X "p1 = 1\np = { value = 0, count = 2 }\n" TAIL, "\"p1\" is already a parameter"},
        {X "a = 1\n" TAIL, "\"a\" is already a parameter or an output"},
        {"[parameters]\nx = 1\n" TAIL, "nothing to search"},
        {X TAIL "[[contexts]]\nx = 1\n", "contexts[1].x: is searched"},
        {X TAIL "[[contexts]]\ngear = 1\n[[contexts]]\ngaer = 2\n", "gaer is missing"},
        {X TAIL "[[contexts]]\nname = 'u'\n[[contexts]]\nname = 'u'\n", "another context"},
        {X TAIL "[contexts]\ngear = 1\n", "[[contexts]]"},
        {"", "[parameters] is missing"},
        {X, "[simulator] is missing"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(cases[i][0], NULL, cases[i][1]);
}

static void limits_hold(void **state) {
    (void)state;
    char *texts[] = {
        repeated("", "a.", 100000, "a = 1"),
        repeated("s = '''a''''\n[", "'=,'.", 100000, "a]"),
        repeated("a = ", "[", 20, "]]]]]]]]]]]]]]]]]]]]"),
        repeated(X "y = { value = 0, count = 1000 }\n" TAIL, "", 0, ""),
    };
    for (size_t i = 0; i < LENGTH(texts); i++) {
        assert_refused(texts[i], NULL, "limit");
        free(texts[i]);
    }
    char *dots = repeated(X TAIL "# ", ".", 100, "\n[run]\narchive = \"\\\"....................\"");
    config_free(load(dots, NULL));
    free(dots);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_apply),
        cmocka_unit_test(parameters_keep_their_order_and_kind),
        cmocka_unit_test(a_models_start_outside_the_range_is_dropped),
        cmocka_unit_test(contexts_set_fixed_values),
        cmocka_unit_test(durations_read_as_written),
        cmocka_unit_test(overrides_replace_in_place),
        cmocka_unit_test(a_mistyped_number_or_name_is_never_taken_for_another),
        cmocka_unit_test(another_method_sets_the_files_options_aside),
        cmocka_unit_test(errors_give_place_cause_and_remedy),
        cmocka_unit_test(limits_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
