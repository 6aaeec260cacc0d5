#include "load.h"

#include "common/base/memory.h"
#include "common/config/description.h"

static const char original[] =
    X "stiffness = {}\nmass = 2\noil = { choices = ['thin', 'thick'] }\n" SIMULATOR
      "program = ['sim', '-q']\n"
      "[objective]\nminimize = 'a + b'\nconstraints = ['a < 3']\n"
      "[[contexts]]\ngear = 1\n[[contexts]]\ngear = 2\n";

static void changes_are_told_apart_and_named(void **state) {
    (void)state;
    static const struct {
        const char *override;
        unsigned changes;
        const char *line;
    } cases[] = {
        {"run.max_evaluations=5", 0, ""},
        {"search.within=1", 0, ""},
        {"simulator.timeout=5s", 0, ""},
        {"parameters.x={ max = 1.0, unit = 'm', min = -0.0, start = 1 }", 0, ""},
        {"objective.minimize=a+b", 0, ""},
        {"parameters.x.max=2", CHANGE_RANGES, "  parameters.x.max was 1 and is now 2\n"},
        {"parameters.x.step=0.5", CHANGE_RANGES, "step was not set and is now 0.5"},
        {"parameters.mass=3", CHANGE_SIMULATOR, "parameters.mass.value was 2 and is now 3"},
        {"contexts.2.gear=3", CHANGE_SIMULATOR, "contexts[2].gear was 2"},
        {"simulator.program=['sim']", CHANGE_SIMULATOR, "program[2] was \"-q\" and is now not set"},
        {"simulator.outputs=['b', 'a']", CHANGE_COLUMNS | CHANGE_SIMULATOR, "output 1 was \"a\""},
        {"parameters.oil.choices=['thick', 'thin']", CHANGE_COLUMNS, "oil choice 1"},
        {"objective.maximize=a + b", CHANGE_OBJECTIVE, "objective.maximize was not set"},
        {"objective.constraints=a <= 3", CHANGE_OBJECTIVE, "\"a<3\" and is now \"a<=3\""},
    };
    struct config *config = load(original, NULL);
    char *description = description_make(config);
    config_free(config);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *lines = NULL;
        config = load(original, cases[i].override);
        assert_int_equal(description_compare(description, config, &lines), cases[i].changes);
        assert_mentions(lines, cases[i].line);
        assert_int_equal(*lines != '\0', cases[i].changes != 0);
        free(lines);
        config_free(config);
    }
    free(description);
}

static void a_config_loads_again_without_its_simulator(void **state) {
    (void)state;
    struct config *config = load(original, NULL);
    char *description = description_make(config), *lines = NULL;
    struct config_source source = config->source;
    source.n_overrides = 1;
    source.overrides = (char *[]){"objective.targets.b=4"};
    struct error error;
    struct config *again = description_load(&source, description, &error);
    assert_non_null(again);
    assert_int_equal(description_compare(description, again, &lines), CHANGE_OBJECTIVE);
    assert_string_equal(again->space.parameters[1].unit, "N/m");
    assert_near(again->space.parameters[1].start, 20, 0);
    assert_string_equal(again->simulator.output_units[1], "m");
    struct score score = {0};
    assert_true(objective_score(again->objective, 1, (double[5]){0}, (double[]){0, 7}, &score));
    assert_near(score.objective, 9, 0);
    free(lines);

    description[strlen(description) / 2] = '\0';
    assert_null(description_load(&source, description, &error));
    assert_mentions(error.message, "damaged");
    assert_true(description_compare(description, config, &lines) & CHANGE_COLUMNS);
    free(lines);
    free(description);
    config_free(again);
    config_free(config);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_are_told_apart_and_named),
        cmocka_unit_test(a_config_loads_again_without_its_simulator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
